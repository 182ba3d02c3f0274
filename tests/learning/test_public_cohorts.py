"""The accuracy that the docs promise, on the cohorts in ../shared."""

import pytest

from benchmarks.accuracy import papers, tasks, withholding

pytestmark = pytest.mark.usefixtures("shared")


def number(cell):
    return float(cell.rstrip("%"))


def test_both_methods_beat_the_papers_on_their_test_sets():
    rows = papers.single_gene_table()
    assert [row["Reproduced: best gene on the test set"] for row in rows] == [32, 146, 31]
    for row, retrieval, rules in zip(rows, (33, 148, 33), (31, 146, 33), strict=True):
        assert row["Retrieval"] >= retrieval
        assert row["Vote of rules"] >= rules


def test_retrieval_leads_the_best_baseline_on_the_ten_tasks():
    ours, *baselines = sum(tasks.accuracies(tasks.task(name)) for name in tasks.TEN_TASKS) / 10
    assert ours >= 84
    assert ours >= max(baselines) + 2


def test_calls_are_withheld_when_they_should_be():
    lung, other_lab, *unseen, shuffled, _, liu = (
        number(row["No call"]) for row in withholding.withheld_table()
    )
    assert lung >= 95
    assert other_lab <= 20
    assert min(unseen) >= 75
    assert min(shuffled, liu) >= 90


def test_most_patients_get_a_call_and_calls_are_right():
    pooled = withholding.calls_table()[-1]
    assert number(pooled["Get a call"]) >= 75
    assert number(pooled["Calls that are right"]) >= 95
    assert number(pooled["Calibration error"]) <= 0.07
