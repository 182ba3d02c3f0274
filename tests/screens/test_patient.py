import time
from dataclasses import replace

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from core.assessing import assess
from core.files import Source
from pages.parts.patient.view import MEMBER, UPLOADED, Upload
from pages.parts.text import md
from tests.patient.cohorts import make_cohort, make_study, odd_cohort, usual_study

TABS = ("Similar patients", "Outcomes", "Heat map", "Rules", "Input checks", "Confirm and retain")


def script(study):
    from unittest.mock import patch

    import streamlit as st

    from pages import patient
    from pages.parts.patient.view import Patient
    from pages.parts.state import current

    if "state" not in st.session_state:
        current().open(study)
        st.session_state["state"], st.session_state["view"] = current(), current().view(Patient)
    with patch("streamlit.page_link"):  # a link needs the app's navigation
        patient.show()


class Screen:
    def __init__(self, study):
        self.app = AppTest.from_function(script, args=[study], default_timeout=60)
        self.run()
        self.state, self.view = self.app.session_state["state"], self.app.session_state["view"]

    def run(self):
        self.app.run()
        while any(button.label == "Cancel" for button in self.app.button):
            time.sleep(0.05)
            self.app.run()
        assert not self.app.exception
        return self

    def set(self, key, value):
        self.app.get_by_key(key).set_value(value)
        return self.run()

    def tab(self, label):
        self.view.tab = label
        return self.run()

    def upload(self, content):
        self.view.pending = Upload((Source("new.csv", content),))
        return self.run()

    @property
    def verdict(self):
        return self.app.subheader[0].value

    @property
    def table(self):
        return self.app.dataframe[0].value


def as_file(cohort):
    return pd.DataFrame(cohort.values, cohort.samples, cohort.genes).T.to_csv().encode()


@pytest.fixture
def screen():
    return Screen(usual_study())


def test_with_no_test_set_it_opens_on_a_member_whom_the_model_never_saw():
    screen = Screen(make_study(make_cohort(20)))
    assert screen.view.source == MEMBER
    assert screen.verdict == md("ZQ0-000 is most likely A")
    assert screen.app.number_input(key="patient-count").max == 19
    screen.set("patient-count", 19)
    assert sorted(screen.table["Patient"]) == list(screen.state.study.cohort.samples[1:])


def test_k_applies_at_once_and_to_the_study(screen):
    screen.set("k", 3)
    expected = assess(usual_study().using(k=3), usual_study().test)[0]
    assert list(screen.table["Patient"]) == [one.sample for one in expected.neighbours]
    assert (len(screen.table), screen.state.study.settings.k) == (3, 3)


def test_filters_narrow_the_list_and_leave_the_call(screen):
    verdict = screen.verdict
    screen.set("patient-filters", ["age", "treatment"])
    screen.set("patient-filter-age", (20.0, 50.0)).set("patient-filter-treatment", ["chemo"])
    assert screen.table["age"].astype(int).between(20, 50).all()
    assert set(screen.table["treatment"]) == {"chemo"}
    assert screen.verdict == verdict


def test_a_bad_file_leaves_the_uploaded_patients_as_they_were(screen):
    screen.upload(as_file(make_cohort(4, seed=5)))
    assert sorted(screen.table["Patient"]) == [f"ZQ5-00{row}" for row in range(4)]
    verdict = screen.verdict
    screen.upload(b"gene,P\ng0,1\ng1,oops\ng2,3\n")
    assert md("new.csv") in screen.app.error[0].value
    assert (screen.verdict, len(screen.table)) == (verdict, 4)


def test_an_ambiguous_file_becomes_a_question(screen):
    screen.upload("\n".join(map(str, make_cohort(1, seed=5).values[0])).encode())
    assert screen.view.source != UPLOADED
    screen.set("patient-pending-gene_order-answer", "cohort")
    assert screen.view.source == UPLOADED
    assert screen.verdict.endswith("most likely A")


def test_survival_curves_appear_once_time_and_status_are_named(screen):
    screen.tab("Outcomes").set("patient-time", "months").set("patient-status", "vital status")
    assert screen.view.events == ["1:DECEASED"]
    assert screen.table["Whole cohort: at risk"][0] == "48"


def test_a_retained_patient_is_the_next_ones_neighbour(screen):
    screen.upload(as_file(make_cohort(1, seed=5))).tab("Confirm and retain").set("retain", True)
    assert "needs a class" in screen.app.error[0].value
    screen.set("retain-label", "B").set("retain-field-outcome", "well").set("retain", True)
    assert "not on disk" in screen.app.success[0].value
    screen.set("patient-source", "Held out").tab("Similar patients").set("patient-count", 49)
    case = screen.table.set_index("Patient").loc["ZQ5-000"]
    assert (case["Class"], case["outcome"]) == ("B", "well")


def test_what_was_typed_for_one_patient_does_not_pass_to_the_next(screen):
    screen.tab("Confirm and retain").set("retain-field-outcome", "well")
    screen.set("patient-sample", "ZQ1-001")
    assert screen.app.text_input(key="retain-field-outcome").value == ""
    assert screen.app.text_input(key="retain-sample").value == "ZQ1-001"


def test_range_normalisation_is_explained_with_a_way_on():
    screen = Screen(usual_study().using(normalise="range"))
    assert "needs a whole batch" in screen.app.info[0].value
    assert "most likely" in screen.set("patient-normalise", True).verdict


@pytest.mark.parametrize(
    "cohort",
    [
        make_cohort(4),
        make_cohort(12, 2),
        make_cohort(12, shift=0, clinical={}),
        replace(make_cohort(12), values=make_cohort(12).values * 0),
        odd_cohort(12),
    ],
    ids=["too small", "two genes", "no signal", "all tied", "odd text"],
)
def test_every_tab_works_on_an_awkward_cohort(cohort):
    screen = Screen(make_study(cohort, k=50, d=50))
    for tab in TABS:
        assert not screen.tab(tab).app.error
        assert md(cohort.samples[0]) in screen.verdict
