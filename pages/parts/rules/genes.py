"""The gene table, with its search and its choice of class."""

from typing import Any

import streamlit as st

from core.files.options import counted
from core.rules.discretisation import ALL_CLASSES
from pages.parts import display
from pages.parts.controls import mirror
from pages.parts.rules.view import Listing, RulesView
from pages.parts.text import md

COLUMNS = {
    "α": st.column_config.NumberColumn(format="%.3f", help="The highest α that selects it."),
    "Training, right": st.column_config.NumberColumn(
        help="Patients it gets right among those it was learned from, so it flatters the rule."
    ),
}


def show(view: RulesView, listing: Listing) -> None:
    catalogue, shown = listing.catalogue, listing.shown
    _filters(view, listing)
    if listing.found is not None:
        genes = counted(len(listing.found), "gene")
        st.caption(f"Found {genes} for “{md(view.query.strip())}”, selected or not.")
    else:
        news = catalogue.newcomers(listing.alpha, listing.since)
        st.caption(md(f"{news} {catalogue.about_markers(listing.alpha)}".strip()))
    if not shown:
        return

    def choose(event: Any) -> None:
        selection = event["selection"]
        rows = [row for row, _ in selection.get("cells", ())] or selection["rows"]
        if rows:
            view.rule = shown[rows[0]][:2]

    row = [shown.index(listing.chosen)] if listing.chosen in shown else []
    ticked = mirror("genes", {"selection": {"rows": row, "cells": []}}, choose)
    hidden = ["Training, right"] + ["Description"] * (listing.found is None)
    display.table(
        catalogue.table(shown, listing.alpha, listing.since),
        key="genes",
        file_name=f"{catalogue.study.name} rules",
        whole=(
            listing.length,
            lambda: catalogue.table(listing.everything(), listing.alpha, listing.since),
        ),
        height=min(248, 38 + 35 * len(shown)),
        column_config=COLUMNS | dict.fromkeys(hidden),
        on_select=ticked["on_change"],
        selection_mode=["single-row", "single-cell"],
    )


def _filters(view: RulesView, listing: Listing) -> None:
    def refilter(name: str) -> dict[str, Any]:
        def store(value: object) -> None:
            setattr(view, name, value)
            view.rule = None

        return mirror(f"rules-{name}", getattr(view, name), store)

    classes = listing.catalogue.study.cohort.classes
    with st.container(horizontal=True):
        st.text_input(
            "Search any gene",
            type="search",
            placeholder="Search any gene by symbol, ID or description",
            label_visibility="collapsed",
            live=True,
            **refilter("query"),
        )
        if listing.catalogue.has_markers:
            names = {code: f"Markers of {name}" for code, name in enumerate(classes)}
            names[ALL_CLASSES] = "Rules for all classes at once"
            st.selectbox(
                "Class",
                list(names),
                index=None,
                format_func=names.__getitem__,
                placeholder="Every class",
                label_visibility="collapsed",
                disabled=listing.found is not None,
                width=220,
                **refilter("target"),
            )
