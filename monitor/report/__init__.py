"""Figures, tables and the report that holds them."""

import importlib
from typing import Any


def load_plotting() -> None:
    importlib.import_module("monitor.report.fronts")


def draw_front_file(*arguments: Any) -> None:
    """`save_front_plot`, for a caller that should not have to load matplotlib."""
    from monitor.report.fronts import save_front_plot

    save_front_plot(*arguments)
