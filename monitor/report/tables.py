"""The report's tables, and their CSV and LaTeX forms."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from monitor.assessment.compare import COSTS, Findings
from monitor.assessment.indicators import INDICATORS
from monitor.assessment.summary import algorithm_names, indices, means_by, standings, wins

_LATEX = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # or it would be read as an argument of the line break before it
    "*": "{*}",
}


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    header: list[str]
    rows: list[list[Any]]

    def cells(self) -> list[list[str]]:
        return [[f"{c:.4g}" if isinstance(c, float) else str(c) for c in row] for row in self.rows]

    def latex(self) -> str:
        """A `tabular` that needs no package."""
        header, *rows = (
            " & ".join(map(escape, row)) + r" \\" for row in [self.header, *self.cells()]
        )
        columns = "l" + "r" * (len(self.header) - 1)
        lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
        return "\n".join([*lines, r"\end{tabular}", ""])


def escape(text: str) -> str:
    """Text for LaTeX. A letter that its default fonts lack is given by its code point."""

    def spell(match: re.Match[str]) -> str:
        letter = match[0]
        if letter in _LATEX or letter.isspace():
            return _LATEX.get(letter, " ")
        parts = unicodedata.normalize("NFD", letter)
        accented = "\xc0" <= letter <= "\xff" and parts[0].isascii()
        return letter if accented or letter in "ßøØæÆ" else f"(U+{ord(letter):04X})"

    return re.sub(r"[^ -~]|[&%$#_{}\\~^<>|[*]", spell, text)


def latex_document(tables: list[Table]) -> str:
    """All tables as one document, each shrunk to the page if it is wider."""
    body = "".join(
        f"\\subsection*{{{escape(table.title)}}}\n\\fit{{\\input{{{table.name}.tex}}}}\n"
        for table in tables
    )
    return (
        "\\documentclass{article}\n\\usepackage{graphicx}\n\\newcommand{\\fit}[1]{\\noindent"
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{#1}\\par}\n"
        f"\\begin{{document}}\n{body}\\end{{document}}\n"
    )


def _place(case: Findings) -> dict[str, Any]:
    return {key: case[key] for key in ("problem", "objectives") if case["problem"] is not None}


def indicator_rows(cases: list[Findings]) -> Iterator[list[Any]]:
    columns = ["run", *INDICATORS, *(f"{name}_error" for name in INDICATORS)]
    yield [*_place(cases[0]), "algorithm", *columns]
    for case in cases:
        for each in case["algorithms"]:
            for run in each["runs"]:
                yield [*_place(case).values(), each["name"], *(run[name] for name in columns)]


def test_rows(cases: list[Findings]) -> Iterator[list[Any]]:
    yield [*_place(cases[0]), "indicator", "better", "worse", "p_value", "p_holm", "p_kruskal"]
    for case in cases:
        names = [each["name"] for each in case["algorithms"]]
        for indicator, tests in case["tests"].items():
            for better, worse, *p_values in tests["pairs"]:
                pair = [names[better], names[worse], *p_values, tests["kruskal"]]
                yield [*_place(case).values(), indicator, *pair]


def standings_table(cases: list[Findings], first: str) -> Table:
    order = [first, *(indicator for indicator in INDICATORS if indicator != first)]
    columns = {
        INDICATORS[indicator] + ", Holm" * corrected: standings(cases, indicator, corrected)
        for indicator in order
        for corrected in (False, True)
    }
    rows = [[name, *(c[name] for c in columns.values())] for name in standings(cases, first)]
    return Table("standings", "Mean performance index", ["Algorithm", *columns], rows)


def index_table(cases: list[Findings], indicator: str, key: str) -> Table:
    means = means_by(cases, lambda case: case[key], lambda case: indices(case, indicator))
    rows = [[name, *(m.get(name, "") for m in means.values())] for name in algorithm_names(cases)]
    title = f"{INDICATORS[indicator]}: mean performance index by {key}"
    return Table(f"index-{indicator}-by-{key}", title, ["Algorithm", *map(str, means)], rows)


def significance_table(cases: list[Findings], indicator: str, stem: str) -> Table:
    """For one problem: the numbers of objectives at which the row beats the column."""
    names = algorithm_names(cases)
    marks: dict[tuple[str, str], list[str]] = {}
    for case in cases:
        surely = wins(case, indicator, corrected=True)
        for pair in wins(case, indicator):
            dim = case["objectives"]
            marks.setdefault(pair, []).append(f"{dim}" if pair in surely else f"({dim})")
    rows = [[a, *(" ".join(marks.get((a, b), [])) for b in names)] for a in names]
    title = f"{cases[0]['problem'] or 'Fronts'}, {INDICATORS[indicator]}: row beats column at M ="
    return Table(f"{stem}-significance-{indicator}", title, ["Algorithm", *names], rows)


def median_table(case: Findings, stem: str, title: str) -> Table:
    costs = [name for name in COSTS if any(name in each["costs"] for each in case["algorithms"])]
    rows = [
        [
            each["name"],
            len(each["runs"]),
            *(float(np.median([run[name] for run in each["runs"]])) for name in INDICATORS),
            *(each["costs"].get(name, "") for name in costs),
        ]
        for each in case["algorithms"]
    ]
    header = ["Algorithm", "Runs", *INDICATORS.values()]
    header += [name.replace("_", " ").capitalize() for name in costs]
    return Table(f"{stem}-medians", f"{title}: median indicators, mean costs", header, rows)


def p_value_table(case: Findings, indicator: str, stem: str, title: str) -> Table:
    names = [each["name"] for each in case["algorithms"]]
    tests = case["tests"][indicator]
    cells = {(a, b): f"{p:.2g} ({holm:.2g})" for a, b, p, holm in tests["pairs"]}
    rows = [[n, *(cells.get((a, b), "") for b in range(len(names)))] for a, n in enumerate(names)]
    title = (
        f"{title}, {INDICATORS[indicator]}: p that the row beats the column (Holm); "
        f"Kruskal-Wallis p = {tests['kruskal']:.2g}"
    )
    return Table(f"{stem}-p-{indicator}", title, ["Algorithm", *names], rows)
