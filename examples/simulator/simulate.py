"""A stand-in for a simulator: a counterflow heat exchanger, which fails on some inputs."""

import math
import sys

length, speed, tubes = input().split()
length, speed, tubes = float(length), float(speed), int(tubes)
print(f"meshing {tubes} tubes")
if speed > 2.8 and tubes < 15:
    sys.exit("the solver diverged")

area = math.pi * 0.02 * length * tubes
flow = 1000 * speed * tubes * math.pi * 0.01**2 * 4180
units = 1500 * speed**0.8 * area / flow
heat = units / (1 + units) * flow * 60 / 1000
pressure = 0.03 * length / 0.02 * 1000 * speed**2 / 2 / 1000
print(heat, 500 + 90 * area, pressure, pressure - 25)
