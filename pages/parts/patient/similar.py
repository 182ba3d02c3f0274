"""The similar patients: their table, their map, and why one of them is like this patient."""

import numpy as np
import streamlit as st

from core.charts.patient import likeness_chart, neighbour_heat_map, neighbour_title, patient_map
from core.patient import evidence
from core.patient.assessing import neighbours_among
from core.patient.assessment import Neighbour
from core.patient.explanation import explain
from pages.parts import display
from pages.parts.controls import choice, mirror, row_picker
from pages.parts.patient import narrowing
from pages.parts.patient.view import Subject
from pages.parts.text import md

_ROW_PIXELS, _ROWS_IN_VIEW = 32, 10
_MAP = "The previous patients around this patient"


def show(subject: Subject) -> None:
    if narrowing.show(subject):
        _compare(subject)


@st.fragment
def _compare(subject: Subject) -> None:
    study, patient, view = subject.study, subject.assessment, subject.view
    neighbours = subject.neighbours
    chosen = _chosen(subject) or neighbours[0]
    _table(subject, neighbours, chosen)

    def pick(case: int) -> None:
        view.neighbour = study.records.samples[case]

    place, likeness = st.container(key="patient-pair").columns(2, gap="large")
    with place:
        st.markdown("#### Among the cohort")
        figure = patient_map(study, patient, neighbours, height=520)
        display.sketch(figure, _MAP, (480, 400), key="patient-map", zoom=view.zoom, pick=pick)
        st.caption(
            "Each previous patient lies at their true distance from the star, and those within the "
            "dotted circle vote. Point at one for its ID, and click to compare."
            + " Drag to zoom, and double-click to go back."
            * view.zoom
        )
        st.toggle("Zoom", **choice(view, "zoom"))
    with likeness:
        st.markdown("#### Why these two are alike")
        _likeness(subject, neighbours, chosen)


def _chosen(subject: Subject) -> Neighbour | None:
    allowed = np.array(subject.study.records.samples, dtype=object) == subject.view.neighbour
    return next(iter(neighbours_among(subject.study, subject.assessment, allowed, 1)), None)


def _table(subject: Subject, neighbours: tuple[Neighbour, ...], chosen: Neighbour) -> None:
    def pick(row: int) -> None:
        subject.view.neighbour = neighbours[row].sample

    row = neighbours.index(chosen) if chosen in neighbours else None
    similarity = st.column_config.ProgressColumn(format="%.1f", min_value=0, max_value=100)
    display.table(
        evidence.neighbour_table(subject.study, neighbours),
        file_name=f"neighbours-{subject.assessment.sample}",
        column_config={"Similarity": similarity},
        row_height=_ROW_PIXELS,
        height=_ROW_PIXELS * min(len(neighbours), _ROWS_IN_VIEW) + 38,
        **row_picker("patient-neighbours", row, pick),
    )
    sentences = [evidence.SIMILARITY_MEANING]
    if rival := subject.assessment.nearest_of_other_class:
        sentences.append(
            f"The nearest case of another class is {rival.sample} ({rival.label}), at rank "
            f"{rival.rank:,} and similarity {evidence.similarity(rival):g}."
        )
    st.caption(md(" ".join(sentences)))


def _likeness(subject: Subject, neighbours: tuple[Neighbour, ...], chosen: Neighbour) -> None:
    study, patient, view = subject.study, subject.assessment, subject.view
    rival = patient.nearest_of_other_class
    titles = {one.sample: neighbour_title(one) for one in (*neighbours, chosen)}
    if rival:
        titles[rival.sample] = f"{neighbour_title(rival)}, the nearest of another class"
    st.selectbox(
        "Compare with",
        titles,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **mirror("patient-neighbour", chosen.sample, lambda one: setattr(view, "neighbour", one)),
    )
    explanation = explain(study, patient, chosen.case)
    st.html(likeness_chart(study, patient, chosen, explanation))
    st.caption(
        "Genes bring the two together when they matter to the model and are unusual, the same "
        "way, in both. Each percentage is a gene's part of the squared distance between them."
    )
    display.download(
        lambda: evidence.gene_table(study, patient, explanation),
        "patient-genes",
        f"genes-{patient.sample}-{chosen.sample}",
        f"Download all {len(explanation.genes):,} genes",
    )


def show_heat_map(subject: Subject) -> None:
    if narrowing.show(subject):
        figure = neighbour_heat_map(subject.study, subject.assessment, subject.neighbours)
        display.chart(figure, key="patient-heat-map")
        st.caption(
            "Standard deviations (SD) from the cohort's mean, for the patient, the first of the "
            "listed patients and the nearest case of another class. The genes are those that join "
            "the patient to the first, and those that part the patient from that other case."
        )
