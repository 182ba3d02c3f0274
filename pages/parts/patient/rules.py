"""The single-gene rules that fire for the patient."""

import streamlit as st

from core.charts.rules import strip_plot
from core.patient.evidence import fired_rule_table, telling_rules
from core.patient.headline import rules_verdict
from core.rules.rule import format_value
from pages.parts import display
from pages.parts.controls import mirror, row_picker
from pages.parts.patient.view import Subject
from pages.parts.text import md


@st.fragment
def show(subject: Subject) -> None:
    study, patient, view = subject.study, subject.assessment, subject.view
    st.markdown(f"**{md(rules_verdict(patient))}**")
    if not (fired := telling_rules(patient)):
        return
    place = min(view.rule, len(fired) - 1)

    def pick(row: int) -> None:
        view.rule = row

    st.selectbox(
        "Rule",
        range(len(fired)),
        format_func=lambda row: f"{row + 1}. {fired[row].sentence}",
        **mirror("patient-rule", place, pick),
    )
    one = fired[place]
    display.chart(strip_plot(study, one.rule, patient_value=one.value), key="patient-strip")
    st.markdown(
        f"This patient's value is **{format_value(one.value)}**. "
        + ("**Uncertain:** it lies inside" if one.is_uncertain else "It lies outside")
        + " the grey band, the range in which the cut moves when the cohort is resampled."
    )
    display.table(
        fired_rule_table(study, patient),
        file_name=f"rules-{patient.sample}",
        **row_picker("patient-rules", place, pick),
    )
