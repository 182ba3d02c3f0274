"""Whether the open study holds work that would be lost if another were opened."""

from dataclasses import dataclass

from core.study import Study
from pages.parts.state import State


@dataclass
class Saving:
    """`kept` is the study as it last stood in a file."""

    kept: Study | None = None


def has_unsaved_changes(state: State) -> bool:
    """An example counts only once its cases have been changed: settings alone are soon redone."""
    study, kept = state.study, state.view(Saving).kept
    if kept is None:
        return state.example is None or bool(study.edits.history)
    return not (
        study.cohort is kept.cohort
        and study.test is kept.test
        and study.edits is kept.edits
        and study.settings == kept.settings
    )
