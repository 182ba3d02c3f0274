"""The pieces that every screen is laid out from."""

import html
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from assets import FOLDER
from core.charts.sketch import svg
from core.charts.style import Figure
from core.files import csv_bytes, safe_file_name
from pages.parts import screens
from pages.parts.state import current
from pages.parts.text import md

MOST_ROWS = 1000
_LONGEST_SKETCHED_NAME = 16
_PICK_SCRIPT = (FOLDER / "pick.js").read_text(encoding="utf-8")
_INERT = {ord(mark): f"&#{ord(mark)};" for mark in "\n\r:"}


def heading(title: str, question: str) -> None:
    study = f"Study: <b>{html.escape(current().study.name)}</b>"
    st.html(f'<hgroup class="heading"><h1>{title}</h1><p>{question} · {study}</p></hgroup>')


def answer(sentence: str) -> None:
    """The screen's answer in plain words. It is plain text, so it may quote the user's."""
    st.container(key="answer").subheader(md(sentence), anchor=False)


def chart(figure: Figure, *, key: str, **more: Any) -> Any:
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **more)


def sketch(
    figure: Figure,
    description: str,
    size: tuple[int, int],
    *,
    key: str,
    zoom: bool = False,
    pick: Callable[[int], object] | None = None,
) -> None:
    """A scatter figure as the reports draw it, which is painted at once.

    Plotly draws it instead if the user wants to `zoom` and hover, or if a name would be cut short.
    `pick` is given the `customdata` of a clicked point.
    """
    names = (html.unescape(trace.get("name", "")) for trace in figure["data"])
    if zoom or any(len(name) > _LONGEST_SKETCHED_NAME for name in names):
        chart(figure, key=key, **(_plotly_picker(key, pick) if pick else {}))
    elif pick:
        _pickable(svg(figure, description, *size, pickable=True), f"{key}-sketch", pick)
    else:
        # st.html drops SVG, and in Markdown a line end or a colon could start something else.
        drawing = str(svg(figure, description, *size)).translate(_INERT)
        st.markdown(f'<div class="sketch">{drawing}</div>', unsafe_allow_html=True)


def _plotly_picker(key: str, pick: Callable[[int], object]) -> dict[str, Any]:
    def on_select() -> None:
        points = st.session_state[key]["selection"]["points"]
        if picked := [point["customdata"] for point in points if "customdata" in point]:
            pick(int(np.ravel(picked[0])[0]))

    return {"on_select": on_select, "selection_mode": "points"}


def _pickable(drawing: str, key: str, pick: Callable[[int], object]) -> None:
    def on_change() -> None:
        if picked := st.session_state[key].get("picked"):
            pick(int(picked["point"]))

    component = st.components.v2.component(
        "sketch", html='<div class="sketch"></div>', js=_PICK_SCRIPT, isolate_styles=False
    )
    component(key=key, data={"svg": str(drawing)}, on_picked_change=on_change)


def table(
    rows: pd.DataFrame,
    *,
    key: str,
    file_name: str,
    whole: tuple[int, Callable[[], pd.DataFrame]] | None = None,
    **more: Any,
) -> Any:
    """The first rows on the screen, and all of them in the download `KEY-download`.

    Where `rows` is only the start of a costly table, `whole` is its length and its maker.
    """
    first = rows.head(MOST_ROWS)
    length, make = whole or (len(rows), lambda: rows)
    shown = st.dataframe(first, key=key, hide_index=True, **more)
    cut_short = f" (all {length:,} rows; the first {len(first):,} are shown)"
    download(make, key, file_name, "Download" + cut_short * (length > len(first)))
    return shown


def download(
    make: Callable[[], pd.DataFrame], key: str, file_name: str, label: str = "Download"
) -> None:
    """The button `KEY-download`, for a table that is made only when it is asked for."""
    st.download_button(
        label,
        lambda: csv_bytes(make()),
        f"{safe_file_name(file_name)}.csv",
        "text/csv",
        key=f"{key}-download",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def next_step(screen: str, label: str) -> None:
    st.page_link(screens.page(screen), label=f"**Next: {label}**", icon=":material/arrow_forward:")
