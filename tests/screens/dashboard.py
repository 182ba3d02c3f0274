"""One browser's dashboard under Streamlit's AppTest, driven by widget key."""

import html
import re

from streamlit.testing.v1 import AppTest

from pages.cohort import CohortView
from pages.parts.failures import UNEXPECTED
from pages.parts.jobs import Board
from pages.parts.patient.view import Patient
from pages.parts.rules.view import RulesView
from pages.parts.sessions import COOKIE
from pages.parts.state import State
from pages.parts.studies.view import Studies
from pages.similarity import SimilarityView
from pages.validation import ValidationView
from pages.weights import WeightsView

VIEWS = {
    "cohort": CohortView,
    "rules": RulesView,
    "similarity": SimilarityView,
    "weights": WeightsView,
    "patient": Patient,
    "validation": ValidationView,
    "studies": Studies,
}


def script():
    import streamlit as st

    from pages.parts import screens
    from pages.parts.state import current

    if opening := st.session_state.pop("opening", None):
        current().open(opening)
    st.navigation([screens.page(name) for name in screens.NAMES])
    screens.load(st.session_state["screen"]).show()


def as_read(markdown):
    return html.unescape(
        re.sub(r"\\(.)", r"\1", markdown.replace("**", "")).replace(":color[]", "")
    )


class Dashboard:
    """Each action waits for the screen's jobs unless told not to, and fails on a fault."""

    def __init__(self, screen="cohort", study=None):
        self.app = AppTest.from_function(script, default_timeout=120)
        self.app.session_state["opening"] = study
        self.go(screen)

    def run(self, wait=True):
        self.app.run()
        while wait and self.app.get("progress"):
            assert all(job.wait(120) for job in self.jobs)
            self.app.run()
        assert not self.app.exception
        assert UNEXPECTED not in self.errors
        return self

    def go(self, screen, wait=True):
        self.screen = self.app.session_state["screen"] = screen
        return self.run(wait)

    def tab(self, label, wait=True):
        self.view.tab = label
        return self.run(wait)

    def set(self, key, value):
        self.app.get_by_key(key).set_value(value)
        return self.run()

    def click(self, *keys, wait=True):
        for key in keys:
            self.app.button(key).click()
            self.run(wait)
        return self

    def upload(self, key, name, content):
        turn = self.app.session_state[f"{key}-turn"]
        uploader = self.app.file_uploader(f"{key}-{turn}")
        file = (name, content.encode() if isinstance(content, str) else content, "text/csv")
        uploader.set_value([file] if uploader.proto.multiple_files else file)
        return self.run()

    def change(self, edit):
        """Change the study as another tab would."""
        self.state.study = edit(self.state.study)
        return self.run()

    def has(self, key):
        return key in [button.key for button in self.app.button]

    @property
    def state(self):
        return self.app.session_state[COOKIE].states[State]

    @property
    def view(self):
        return self.state.view(VIEWS[self.screen])

    @property
    def jobs(self):
        return list(self.app.session_state[COOKIE].states[Board]._jobs.values())

    @property
    def tabs(self):
        return [tab.label for tab in self.app.tabs]

    @property
    def answer(self):
        return as_read(self.app.subheader[0].value)

    @property
    def errors(self):
        return [as_read(error.value) for error in self.app.error]

    @property
    def text(self):
        kinds = ("subheader", "markdown", "caption", "info", "warning", "error")
        return as_read("\n".join(part.value for kind in kinds for part in self.app.get(kind)))

    @property
    def table(self):
        return self.app.dataframe[0].value

    @property
    def columns(self):
        """The columns of the tables of figures, by heading."""
        found = {}
        for element in self.app.get("html"):
            headings = re.findall("<th>(.*?)</th>", element.proto.body)
            cells = re.findall("<td>(.*?)</td>", element.proto.body)
            found |= {name: cells[at :: len(headings)] for at, name in enumerate(headings) if cells}
        return found
