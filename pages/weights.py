"""The Weights screen."""

import streamlit as st


def show() -> None:
    st.title("Weights")
