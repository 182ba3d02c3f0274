"""The peer of the screens: the same controls and navigation, with one line for a result."""

from functools import partial

import streamlit as st

NAMES = ("Cohort", "Rules", "Similarity", "Weights", "Patient", "Validation", "Studies", "Bare")
CONTROLS = ("slider", "list")
OPTIONS = [f"Option {number}" for number in range(20)]


def show(name: str) -> None:
    st.title(name)
    value = None
    if name == "slider":
        value = st.slider("Slider", 1, 31, 16, key=name)
    elif name == "list":
        value = st.radio("List", OPTIONS, key=name)
    elif name == "Bare":  # the inputs that the Patient screen cannot do without
        st.file_uploader("Upload")
        st.selectbox("Choose from", OPTIONS)
        st.selectbox("Patient", OPTIONS)
        st.slider("k")
        st.download_button("Report", "")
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
