"""The peer of the screens: the same controls and navigation, with one line for a result."""

from functools import partial

import streamlit as st

NAMES = ("Cohort", "Rules", "Similarity", "Weights", "Patient", "Validation", "Studies")
CONTROLS = ("slider", "list")
OPTIONS = [f"Option {number}" for number in range(20)]


def show(name: str) -> None:
    st.title(name)
    value = None
    if name == "slider":
        value = st.slider("Slider", 1, 31, 16, key=name)
    elif name == "list":
        value = st.radio("List", OPTIONS, key=name)
    st.text(f"{name}: {value}")


pages = [
    st.Page(
        partial(show, name),
        title=name,
        url_path=name.lower(),
        visibility="hidden" if name in CONTROLS else "visible",
    )
    for name in (*NAMES, *CONTROLS)
]
st.set_page_config(layout="wide")
st.navigation(pages, position="top").run()
