"""Entry points: attribute NAME is the program `pisa-NAME`."""

from collections.abc import Callable

from pisa_selectors import RANKINGS
from pisa_selectors.schemes import create_selector, selector_parameters
from protocol.serve import SelectorServer, serve


def __getattr__(name: str) -> Callable[[], None]:
    if name not in RANKINGS.lines:
        raise AttributeError(name)
    return lambda: serve(
        f"pisa-{name}",
        SelectorServer,
        lambda: selector_parameters(name),
        lambda values, config, _: create_selector(name, values, config),
    )
