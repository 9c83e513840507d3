"""The twelve states of the protocol."""

from enum import IntEnum


class State(IntEnum):
    CREATE = 0
    SELECT_FIRST = 1
    VARY = 2
    SELECT = 3
    STOP_VARIATOR = 4
    VARIATOR_STOPPED = 5
    STOP_SELECTOR = 6
    SELECTOR_STOPPED = 7
    RESET_VARIATOR = 8
    VARIATOR_RESET = 9
    RESET_SELECTOR = 10
    SELECTOR_RESET = 11


# For each side: the states in which it acts, and the state that it writes afterwards.
VARIATOR = {
    State.CREATE: State.SELECT_FIRST,
    State.VARY: State.SELECT,
    State.STOP_VARIATOR: State.VARIATOR_STOPPED,
    State.SELECTOR_STOPPED: State.STOP_VARIATOR,
    State.RESET_VARIATOR: State.VARIATOR_RESET,
    State.SELECTOR_RESET: State.CREATE,
}
SELECTOR = {
    State.SELECT_FIRST: State.VARY,
    State.SELECT: State.VARY,
    State.VARIATOR_STOPPED: State.STOP_SELECTOR,
    State.STOP_SELECTOR: State.SELECTOR_STOPPED,
    State.VARIATOR_RESET: State.RESET_SELECTOR,
    State.RESET_SELECTOR: State.SELECTOR_RESET,
}
