"""A cantilever box beam: four objectives, three constraints and an integer variable."""

import sys

from monitor import minimize
from pisa_variators import Problem

LENGTH, LOAD = 2.0, 10e3  # m, N
MODULUS, DENSITY, YIELD = 210e9, 7850.0, 250e6  # steel


def beam(x):
    width, height, wall = x / 1000
    area = width * height - (width - 2 * wall) * (height - 2 * wall)
    inertia = (width * height**3 - (width - 2 * wall) * (height - 2 * wall) ** 3) / 12
    stress = LOAD * LENGTH * height / 2 / inertia
    deflection = LOAD * LENGTH**3 / (3 * MODULUS * inertia)
    objectives = [DENSITY * area * LENGTH, 1000 * deflection, YIELD / stress, 1000 * height]
    constraints = [1.5 - YIELD / stress, height / wall - 60, height / width - 4]
    return objectives, constraints


problem = Problem(
    beam,
    lower=[40, 60, 2],
    upper=[200, 400, 12],
    n_objectives=4,
    n_constraints=3,
    variable_names=["width_mm", "height_mm", "wall_mm"],
    objective_names=["mass_kg", "deflection_mm", "safety", "depth_mm"],
    integers=["wall_mm"],
    maximize=["safety"],
    name="box beam",
)

if __name__ == "__main__":
    result = minimize(problem, evaluations=5000, seed=1, out=sys.argv[1] if sys.argv[1:] else None)
    print(result.summary())
    print("lightest design:", result.X[result.F[:, 0].argmin()].round(1))
