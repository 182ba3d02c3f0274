from dataclasses import replace

import numpy as np
import pytest

import core


def _cohort(sizes=(20, 20), n_genes=120, shift=2.0, seed=0, prefix="S"):
    random = np.random.default_rng(seed)
    codes = np.repeat(np.arange(len(sizes)), sizes)
    values = np.random.default_rng(99).normal(8, 1.5, n_genes) + random.normal(
        size=(len(codes), n_genes)
    )
    for code in range(len(sizes)):
        values[np.ix_(codes == code, np.arange(8 * code, 8 * code + 8) % n_genes)] += shift
    return core.Cohort(
        "made up",
        values,
        tuple(f"{prefix}{row}" for row in range(len(codes))),
        tuple(f"G{gene}" for gene in range(n_genes)),
        tuple(f"class {code:02}" for code in codes),
        "log",
    )


@pytest.fixture(scope="session")
def make_cohort():
    """Log values in which eight genes mark each class."""
    return _cohort


@pytest.fixture(scope="session")
def make_linear():
    def make(**options):
        cohort = _cohort(**options)
        return replace(cohort, values=2**cohort.values, scale="linear")

    return make


@pytest.fixture(scope="session")
def make_study():
    def make(cohort, test=None, **settings):
        quick = {"n_trees": 40, "population": 12, "generations": 3}
        return core.new_study(cohort, core.Settings(**quick | settings), test)

    return make
