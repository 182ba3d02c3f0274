"""A study's cohort at a glance: anything odd, its classes, its map and its samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from core.charts.cohort import MOST_DISTRIBUTIONS, cohort_map, distributions
from core.charts.instant import class_bars
from core.cohort import Cohort
from core.cohort_summary import (
    SCALES,
    Inspection,
    cohort_headline,
    inspect_study,
    sample_table,
    study_parts,
)
from core.understanding import without_flags
from pages.parts import display, jobs
from pages.parts.cohort import examples
from pages.parts.controls import choice
from pages.parts.state import State
from pages.parts.text import md

_NORMALISED = {
    "quantile": "quantile normalised",
    "none": "used as measured",
    "range": "scaled to each gene's range",
}
_PATIENCE_SECONDS = 0.8


@dataclass
class OverviewView:
    samples_open: bool = False


def show(state: State) -> None:
    study, cohort = state.study, state.study.cohort
    display.answer(cohort_headline(study))
    facts = [
        f"Classes are from the column “{cohort.label_column}”." if cohort.label_column else "",
        f"Samples with the same “{cohort.group_column}” stay together." * bool(cohort.group_column),
        f"Values are {SCALES[cohort.scale]}, {_NORMALISED[study.normalisation]}.",
    ]
    st.caption(md(" ".join(filter(None, facts))))
    job = ("inspection", (study.key("overview"), study.test), lambda _: inspect_study(study))
    jobs.start(*job).wait(_PATIENCE_SECONDS)  # a usual cohort is then drawn in one go
    inspection = jobs.run(*job, label="Looking the cohort over")
    if inspection:
        oddities(inspection)
        _charts(cohort, inspection)
        notes(inspection.notes)
    view = state.view(OverviewView)
    with st.expander("Every sample and its clinical record", **choice(view, "samples_open")):
        if view.samples_open:
            samples(study_parts(study), "samples", study.name)
    if state.example:
        examples.credit(state.example)
    display.next_step("rules", "find the genes that tell the classes apart")


def oddities(inspection: Inspection) -> None:
    if inspection.oddities:
        st.warning(_bullets("Worth a look", inspection.oddities), icon=":material/warning:")
    else:
        st.markdown(
            ":green[:material/check_circle:] Nothing looks odd: no repeated, outlying or "
            "incomplete sample, and no very small class."
        )


def notes(sentences: Sequence[str]) -> None:
    if sentences:
        st.info(_bullets("Notes", sentences), icon=":material/info:")


def samples(parts: dict[str, Cohort], key: str, name: str, **more: Any) -> None:
    display.table(sample_table(parts), key=key, file_name=f"{name} samples", **more)


def _bullets(title: str, sentences: Sequence[str]) -> str:
    return f"**{title}**\n" + "".join(f"\n- {md(without_flags(one))}" for one in sentences)


def _charts(cohort: Cohort, inspection: Inspection) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        _title("Classes", "The training samples of each class.")
        st.html(class_bars(cohort))
    with right:
        _title("Map", "Samples with similar expression lie close. The labels play no part in it.")
        display.chart(cohort_map(cohort, inspection.overview), key="cohort-map")
    some = f" {MOST_DISTRIBUTIONS} samples are drawn." * (len(cohort.samples) > MOST_DISTRIBUTIONS)
    _title(
        "Each sample's values",
        "A box holds the middle half of a sample's genes and its whiskers 90%. One that stands "
        f"out may have failed in the laboratory.{some}",
    )
    display.chart(distributions(cohort, inspection.overview), key="distributions")


def _title(title: str, explanation: str) -> None:
    st.markdown(f"**{title}**  \n:small[:gray[{explanation}]]")
