"""Reading new patients' files. Until one is read whole, the screen stays as it was."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from core.cohort import Cohort
from core.errors import AmbiguousInputError, InputError
from core.files import Source, read_patients
from core.progress import Progress
from core.study import Study
from pages.parts import controls, display, failures, jobs
from pages.parts.patient.view import SIMILAR, UPLOADED, WORKLIST, Patient, Upload
from pages.parts.text import md

_SLOT = "patient-upload"


def ask_for_files(view: Patient) -> None:
    def store(sources: tuple[Source, ...]) -> None:
        view.upload, view.problem = Upload(sources), ""

    controls.uploader(
        "Upload one patient or many",
        "patient-files",
        store,
        help="A table of gene IDs and values, with samples in rows or in columns and genes in any "
        "order: CSV, TSV, Excel, GCT, or HTSeq and STAR files. Nothing is written to disk.",
    )


def offer_example(study: Study) -> None:
    """A held-out sample if there is one, and otherwise one of the cohort's, without its class."""
    cohort = study.test or study.unlabelled or study.cohort

    def example() -> pd.DataFrame:
        genes = pd.Index(cohort.genes, name="gene")
        return pd.DataFrame({cohort.samples[0]: cohort.values[0]}, genes)

    display.download(example, "patient-example", "example-patient", "Example patient file")


def read_files(study: Study, view: Patient) -> None:
    """Carry a pending upload one step on: to a question, a refusal or the patients."""
    if upload := view.upload:

        def read(_: Progress) -> Cohort | InputError:
            try:
                return read_patients(upload.sources, study.cohort, options=upload.options)
            except InputError as error:
                return error

        result = jobs.run(_SLOT, upload, read, label="Reading the files")
        if isinstance(result, AmbiguousInputError):
            _ask(result, upload, view)
        elif result is not None:
            _drop(view)
            _take(result, view)
    if view.problem:
        failures.show_message(view.problem)


def _take(result: Cohort | InputError, view: Patient) -> None:
    if isinstance(result, InputError):
        view.problem = str(result)
        return
    view.uploaded, view.source, view.search = result, UPLOADED, ""
    view.tab = WORKLIST if len(result.samples) > 1 else SIMILAR
    view.turn_to(result.samples[0])


def _drop(view: Patient) -> None:
    view.upload = None
    jobs.forget(_SLOT)


def _ask(question: AmbiguousInputError, upload: Upload, view: Patient) -> None:
    def answer(chosen: str) -> None:
        view.upload = replace(upload, options=replace(upload.options, **{question.option: chosen}))

    with st.container(border=True):
        st.warning(md(str(question).split(" Set --")[0]), icon=":material/help:")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.selectbox(
                question.option.replace("_", " ").capitalize(),
                question.choices,
                index=None,
                placeholder="Choose to go on",
                **controls.mirror("patient-answer", None, answer),
            )
            st.button("Discard the upload", key="patient-discard", on_click=_drop, args=[view])
