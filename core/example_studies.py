"""The bundled cohorts as studies."""

from core.examples import EXAMPLES, load_example
from core.intake import new_study
from core.settings import Settings
from core.study import Study

OPENING_EXAMPLE = "golub"


def example_study(key: str) -> Study:
    cohort, test = load_example(key)
    return new_study(cohort, Settings(normalise=EXAMPLES[key].normalise), test)
