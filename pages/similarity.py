"""The Similarity screen."""

import streamlit as st


def show() -> None:
    st.title("Similarity")
