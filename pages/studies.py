"""The Studies screen."""

import streamlit as st


def show() -> None:
    st.title("Studies")
