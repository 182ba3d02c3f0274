"""The Validation screen."""

import streamlit as st


def show() -> None:
    st.title("Validation")
