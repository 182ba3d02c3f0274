"""The Cohort screen."""

import streamlit as st


def show() -> None:
    st.title("Cohort")
