"""Cohort and Rules, driven by widget key."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from core.casebase import correct
from core.cohort import Cohort
from core.example_studies import example_study
from core.intake import new_study
from core.settings import Settings
from pages.cohort import CohortView
from pages.parts.jobs import Board
from pages.parts.rules.view import TABS, RulesView
from pages.parts.sessions import COOKIE
from pages.parts.state import State


def script():
    import streamlit as st

    from pages.parts import screens

    st.navigation([screens.page(name) for name in screens.NAMES])
    screens.load(st.session_state["screen"]).show()


class Browser:
    def __init__(self, study=None):
        self.app = AppTest.from_function(script, default_timeout=120)
        self.go("cohort")
        if study:
            self.state.study, self.state.example = study, None

    @property
    def state(self):
        return self.app.session_state[COOKIE].states[State]

    @property
    def text(self):
        kinds = ("subheader", "markdown", "caption", "info", "warning", "error")
        text = "\n".join(element.value for kind in kinds for element in self.app.get(kind))
        return text.replace("\\", "").replace(":color[]", "").replace("**", "")

    def run(self):
        self.app.run()
        while self.app.get("progress"):
            board = self.app.session_state[COOKIE].states[Board]
            assert all(job.wait(120) for job in list(board._jobs.values()))
            self.app.run()
        assert not self.app.exception
        return self

    def go(self, screen):
        self.app.session_state["screen"] = screen
        return self.run()

    def tab(self, view, label):
        self.state.view(view).tab = label
        return self.run()

    def set(self, kind, key, value):
        getattr(self.app, kind)(key=key).set_value(value)
        return self.run()

    def click(self, key):
        self.app.button(key=key).click()
        return self.run()

    def upload(self, key, name, text):
        turn = self.app.session_state[f"{key}-turn"]
        return self.set("file_uploader", f"{key}-{turn}", [(name, text.encode(), "text/csv")])


def made_up(sizes, n_genes=30, shift=4.0):
    codes = np.repeat(range(len(sizes)), sizes)
    values = np.random.default_rng(0).normal(size=(len(codes), n_genes))
    values += shift * (np.arange(n_genes) == codes[:, None])
    samples, genes = (f"s{row}" for row in range(len(codes))), (f"g{n}" for n in range(n_genes))
    labels = tuple(f"c{code:02}" for code in codes)
    return Cohort("made up", values.astype(np.float32), (*samples,), (*genes,), labels, "log")


def matrix_csv(first=0):
    values = np.random.default_rng(first).normal(8, 1, size=(12, 20)).round(2)
    rows = [
        f"P{first + row},{'AB'[row % 2]},{'test' if row > 7 else 'train'},{','.join(map(str, own))}"
        for row, own in enumerate(values)
    ]
    return "\n".join(["sample,class,split," + ",".join(f"G{n}" for n in range(20)), *rows])


@pytest.fixture
def uploading():
    return Browser().tab(CohortView, "Upload your own")


def test_the_opening_screen_loads_neither_numba_nor_scikit_learn():
    check = (
        "import sys, pages.cohort, core.report; from core.cohort_summary import inspect_study; "
        "from pages.parts.state import State; inspect_study(State().study); "
        "sys.exit(bool({'numba', 'sklearn'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", check], cwd=Path(__file__).parents[2], check=True)


def test_an_upload_is_shown_first_and_outlasts_a_change_of_screen(uploading):
    before = uploading.state.study
    uploading.upload("matrix-files", "mine.csv", matrix_csv())
    assert "12 samples · 20 genes · samples in rows · logarithms" in uploading.text
    assert uploading.go("rules").go("cohort").state.study is before
    uploading.set("selectbox", "upload-scale", "linear")
    uploading.set("selectbox", "upload-hold_out", "column")
    uploading.set("selectbox", "upload-column", "split").set("selectbox", "upload-value", "test")
    study = uploading.click("use").state.study
    assert (study.test.samples, study.cohort.scale) == (("P8", "P9", "P10", "P11"), "linear")
    assert "8 samples (4 A and 4 B)" in uploading.text


def test_a_test_set_can_come_from_its_own_file(uploading):
    uploading.upload("matrix-files", "mine.csv", matrix_csv())
    uploading.set("selectbox", "upload-hold_out", "file")
    assert "use" not in [button.key for button in uploading.app.button]
    study = (
        uploading.upload("upload-test-files", "new.csv", matrix_csv(50)).click("use").state.study
    )
    assert (study.cohort.samples[0], study.test.samples[0]) == ("P0", "P50")


@pytest.mark.parametrize(
    "text",
    ["version https://git-lfs.github.com/spec/v1", matrix_csv().replace(",B,", ",A,")],
    ids=["pointer", "one class"],
)
def test_bad_input_gets_one_message_and_changes_nothing(uploading, text):
    before = uploading.state.study
    [error] = uploading.upload("matrix-files", "bad.csv", text).app.error
    assert "bad" in error.value
    assert "--" not in uploading.text
    assert uploading.state.study is before
    assert not uploading.upload("matrix-files", "good.csv", matrix_csv()).app.error


def test_an_ambiguous_file_becomes_a_question(uploading):
    uploading.upload("matrix-files", "mine.csv", matrix_csv())
    uploading.upload("label-files", "mine.cls", "12 2 1\n# X Y\n" + "1 " * 4 + "0 " * 8)
    assert "One question first" in uploading.text
    assert not uploading.app.error
    uploading.set("selectbox", "upload-cls_convention-answer", "appearance")
    assert "One question first" not in uploading.text


def test_an_example_can_be_asked_another_question():
    browser = Browser().tab(CohortView, "Examples").click("open-chiaretti")
    browser.tab(CohortView, "Labels and test set")
    browser.set("selectbox", "revise-label_column", "relapse")
    study = browser.set("selectbox", "revise-hold_out", "random").click("apply").state.study
    parts = (study.cohort, study.test, study.unlabelled)
    assert len({sample for part in parts for sample in part.samples}) == 128
    assert study.cohort.labels == study.cohort.clinical["relapse"]
    assert study.name.endswith("by relapse")


def test_unsaved_cases_are_dropped_only_by_consent():
    browser = Browser()
    study = browser.state.study
    browser.state.study = correct(study, study.cohort.samples[0], "AML", {})
    assert browser.tab(CohortView, "Examples").app.button(key="open-khan").disabled
    browser.set("checkbox", "discard", True).click("open-khan")
    assert browser.state.example == "khan"


def test_the_leukemia_example_shows_the_papers_rules_and_marks_newcomers():
    browser = Browser().go("rules")
    assert "If Zyxin is above 994, then AML: 11 of 11 patients" in browser.text
    assert all(fact in browser.text for fact in ("Cut:", "Selected again:", "shuffled labels:"))
    [table] = browser.set("slider", "alpha", 0.95).app.dataframe
    assert list(table.value["Status"]) == ["selected", "★ new", "★ new"]
    assert browser.go("cohort").go("rules").app.slider(key="alpha").value == 0.95


def test_search_finds_a_gene_that_is_not_selected():
    browser = Browser().go("rules").set("text_input", "rules-query", "cystatin c AMYLOID")
    assert "If CST3 is above 1419.5" in browser.text
    assert "Not selected: it appears at α = 0.96" in browser.text
    assert "Found 0 genes" in browser.set("text_input", "rules-query", "(*").text


def test_a_gene_without_values_is_explained():
    cohort = made_up((6, 6))
    cohort.values[:, 7] = np.nan
    browser = Browser(new_study(cohort)).go("rules").set("text_input", "rules-query", "g7")
    assert "No training sample has a value" in browser.text


def test_with_nothing_selected_one_click_goes_to_the_first_gene():
    browser = Browser(new_study(made_up((30, 30), shift=2.0))).go("rules")
    assert "No gene is selected at α = 1.00. The first, g" in browser.text
    alpha, book = browser.click("first-alpha").state.study.settings.alpha, browser.state.study
    assert book.rule_book().selected(alpha)
    assert not book.rule_book().selected(alpha + 0.01)


def test_markers_can_be_listed_by_class_and_vote_on_the_test_set():
    browser = Browser(example_study("khan")).go("rules").set("slider", "alpha", 0.9)
    [table] = browser.set("selectbox", "rules-target", 1).app.dataframe
    assert table.value["Rule"].str.startswith(browser.state.study.cohort.classes[1]).all()
    votes = browser.tab(RulesView, TABS[1]).app.dataframe[-1].value
    assert (
        f"right for {(votes['Vote'] == votes['Class']).sum()} of {len(votes)} held" in browser.text
    )


AWKWARD = {
    "three a class": lambda: new_study(made_up((3, 3))),
    "classes of one": lambda: new_study(made_up((1, 1))),
    "two genes": lambda: new_study(made_up((8, 8), n_genes=2)),
    "no signal": lambda: new_study(made_up((20, 20), shift=0)),
    "all tied": lambda: new_study(replace(made_up((5, 5)), values=np.ones((10, 30), np.float32))),
    "fifty classes": lambda: new_study(made_up((3,) * 50, n_genes=60, shift=9)),
    "range": lambda: new_study(made_up((8, 8)), Settings(normalise="range", alpha=0.6)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_cohorts_draw_every_part_without_an_error(name):
    browser = Browser(AWKWARD[name]())
    assert not browser.run().app.error
    assert not browser.tab(CohortView, "Labels and test set").app.error
    browser.go("rules").set("slider", "alpha", 0.7)
    for label in TABS:
        assert not browser.tab(RulesView, label).app.error
    assert "rule 1 of" in browser.click("projector-open").text
