"""Variators: everything that works in decision space."""

from typing import Any

from protocol.registry import Registry

__all__ = ["DEFAULT", "LEARNERS", "Problem", "get_problem"]

LEARNERS = Registry(
    "variator",
    "pisa_variators.models",
    {
        "blend": ("Blend", "The default: a blend of samplers, weighted by their success"),
        "leader": ("Leader", "Gaussian mixture from randomised leader clustering"),
        "kmeans": ("KMeans", "Gaussian mixture from k-means"),
        "em": ("Em", "Gaussian mixture by expectation maximisation"),
        "bayes": ("Bayes", "Gaussian Bayesian network, as in rBOA"),
        "cma": ("Cma", "MO-CMA-ES: a covariance matrix for each individual"),
        "gng": ("Gng", "Gaussian mixture from a growing neural gas"),
        "mbgng": ("MbGng", "Growing neural gas with repulsion, as in MONEDA"),
        "gart": ("Gart", "Gaussian mixture from a Gaussian ART network"),
        "parzen": ("Parzen", "One kernel for each parent, as in MOPED"),
        "rmmeda": ("RmMeda", "Piecewise linear manifold by local PCA, as in RM-MEDA"),
        "sbx": ("Sbx", "Simulated binary crossover and polynomial mutation"),
    },
)
DEFAULT = "blend"


def __getattr__(name: str) -> Any:
    if name in ("Problem", "get_problem"):  # loaded on demand, so that listing stays quick
        from pisa_variators import problems

        return getattr(problems, name)
    raise AttributeError(name)
