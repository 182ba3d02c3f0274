"""The Rules screen."""

import streamlit as st


def show() -> None:
    st.title("Rules")
