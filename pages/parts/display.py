"""The pieces that every screen is laid out from."""

from typing import Any

import pandas as pd
import streamlit as st

from core.charts.style import Figure
from core.files import csv_bytes, safe_file_name
from pages.parts import screens
from pages.parts.state import current
from pages.parts.text import md

MOST_ROWS = 1000


def heading(title: str, question: str) -> None:
    st.title(title, anchor=False)
    st.caption(f"{question} · Study: **{md(current().study.name)}**")


def answer(sentence: str) -> None:
    """The screen's answer in plain words. It is plain text, so it may quote the user's."""
    st.container(key="answer").subheader(md(sentence), anchor=False)


def chart(figure: Figure, *, key: str, **more: Any) -> Any:
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **more)


def table(rows: pd.DataFrame, *, key: str, file_name: str, **more: Any) -> Any:
    """The first rows on the screen, and all of them in the download `KEY-download`."""
    shown = st.dataframe(rows.head(MOST_ROWS), key=key, hide_index=True, **more)
    cut_short = f" (all {len(rows):,} rows; the first {MOST_ROWS:,} are shown)"
    st.download_button(
        "Download" + cut_short * (len(rows) > MOST_ROWS),
        lambda: csv_bytes(rows),
        f"{safe_file_name(file_name)}.csv",
        "text/csv",
        key=f"{key}-download",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
    return shown


def next_step(screen: str, label: str) -> None:
    st.divider()
    st.page_link(screens.page(screen), label=f"**Next: {label}**", icon=":material/arrow_forward:")
