"""The Cohort screen."""

from dataclasses import dataclass

from pages.parts import display
from pages.parts.cohort import examples, overview, revision, upload
from pages.parts.controls import tabs
from pages.parts.state import current

PANELS = {
    "This cohort": overview.show,
    "Labels and test set": revision.show,
    "Upload your own": upload.show,
    "Examples": examples.show,
}


@dataclass
class CohortView:
    tab: str = next(iter(PANELS))


def show() -> None:
    state = current()
    display.heading("Cohort", "What did I load, was it read correctly, and is anything odd?")
    PANELS[tabs(state.view(CohortView), "tab", list(PANELS))](state)
