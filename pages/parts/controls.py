"""Widgets that show a value kept elsewhere, since Streamlit forgets theirs between screens."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.errors import InputError
from pages.parts import failures
from pages.parts.state import current


def mirror(key: str, value: object, store: Callable[[Any], object]) -> dict[str, Any]:
    """Keyword arguments that make any widget show `value` and pass each change to `store`.

    A change that `store` refuses is explained, and the widget goes back.
    """

    def on_change() -> None:
        try:
            store(st.session_state[key])
        except InputError as error:
            failures.show(error)

    st.session_state[key] = value
    return {"key": key, "on_change": on_change}


def setting(name: str, shown: object = None) -> dict[str, Any]:
    """Mirror one of the study's settings. `shown` stands in where the data decides it."""
    state = current()
    value = getattr(state.study.settings, name) if shown is None else shown
    return mirror(name, value, lambda chosen: state.change(**{name: chosen}))


def choice(view: object, name: str) -> dict[str, Any]:
    """Mirror one field of a screen's view."""
    key = f"{type(view).__name__}-{name}"
    return mirror(key, getattr(view, name), lambda chosen: setattr(view, name, chosen))
