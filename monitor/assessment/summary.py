"""Findings across problems: the report's performance indices (its equations 5 to 8)."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from monitor.assessment.compare import Findings
from monitor.assessment.statistics import LEVEL


def algorithm_names(cases: list[Findings]) -> list[str]:
    return list(dict.fromkeys(each["name"] for case in cases for each in case["algorithms"]))


def wins(case: Findings, indicator: str, corrected: bool = False) -> list[tuple[str, str]]:
    """The pairs in which the first is significantly better."""
    names = [each["name"] for each in case["algorithms"]]
    return [
        (names[better], names[worse])
        for better, worse, p_value, p_holm in case["tests"][indicator]["pairs"]
        if (p_holm if corrected else p_value) <= LEVEL
    ]


def indices(case: Findings, indicator: str, corrected: bool = False) -> dict[str, float]:
    """How many others each algorithm beats."""
    winners = [better for better, _ in wins(case, indicator, corrected)]
    return {each["name"]: winners.count(each["name"]) for each in case["algorithms"]}


def means_by(
    cases: list[Findings],
    group: Callable[[Findings], Hashable],
    values: Callable[[Findings], dict[str, float]],
) -> dict[Any, dict[str, float]]:
    """For each group of cases, each algorithm's mean over those in which it has a value."""
    gathered: dict[Any, dict[str, list[float]]] = {}
    for case in cases:
        for name, value in values(case).items():
            gathered.setdefault(group(case), {}).setdefault(name, []).append(value)
    return {
        key: {name: float(np.mean(each)) for name, each in named.items()}
        for key, named in gathered.items()
    }


def standings(cases: list[Findings], indicator: str, corrected: bool = False) -> dict[str, float]:
    """Each algorithm's mean index over all cases, best first."""
    means = means_by(cases, lambda _: 0, lambda case: indices(case, indicator, corrected))[0]
    return dict(sorted(means.items(), key=lambda item: -item[1]))


def verdict(cases: list[Findings], indicator: str) -> str:
    table = standings(cases, indicator)
    best = max(table.values())
    leaders = [name for name, value in table.items() if value == best]
    if len(table) == 1:
        return f"Only {leaders[0]} was assessed, so there is no winner."
    if max(len(each["runs"]) for case in cases for each in case["algorithms"]) == 1:
        return "No winner: one run of each algorithm is too few for a test."
    if best == 0:
        return "No winner: no algorithm is significantly better than another."
    who = (
        f"{leaders[0]} wins: it beats"
        if len(leaders) == 1
        else f"{', '.join(leaders)} tie: each beats"
    )
    average = f", on average over {len(cases)} cases" if len(cases) > 1 else ""
    return f"{who} {best:.3g} of the other {len(table) - 1} significantly{average}."
