"""The screens in their order, and the ways from one to another."""

import importlib
import threading
from types import ModuleType

import streamlit as st
from starlette.responses import RedirectResponse
from starlette.routing import Route

NAMES = ("cohort", "rules", "similarity", "weights", "patient", "validation", "studies")
HOME = "cohort"
# Streamlit serves the default page at / only.
HOME_REDIRECT = Route(f"/{HOME}", lambda request: RedirectResponse("/"))

# Two threads that import one large library at once can each see it half made.
_importing = threading.Lock()


def load(name: str) -> ModuleType:
    """A screen's module. It is imported on first use, so no screen waits for the others."""
    with _importing:
        return importlib.import_module(f"pages.{name}")


def page(name: str) -> st.Page:
    """The page to give `st.page_link` or `st.switch_page`.

    It has no icon, because Streamlit would fetch that from Google for the browser's tab.
    """
    return st.Page(
        lambda: load(name).show(),
        title=name.capitalize(),
        url_path=name,
        default=name == HOME,
    )
