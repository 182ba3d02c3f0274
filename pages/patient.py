"""The Patient screen."""

import streamlit as st


def show() -> None:
    st.title("Patient")
