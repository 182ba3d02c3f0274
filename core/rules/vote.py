"""The vote of the best rules."""

from collections.abc import Sequence

import numpy as np

from core.rules.book import RuleBook
from core.rules.discretisation import ALL_CLASSES
from core.rules.rule import NOT_FIRED, GeneRule, make_rule

VOTERS = 11
VOTERS_PER_MARKED_CLASS = 7
_TELLING_ALPHA = 0.8  # below it, purity ranks genes worse than information and margin do


def elect_voters(
    book: RuleBook, normalised: np.ndarray, labels: np.ndarray, n_voters: int | None = None
) -> tuple[GeneRule, ...]:
    """The best rules of two classes, or each class's best markers when there are more."""
    has_markers = len(book.discretisations) > 1
    count = n_voters or (VOTERS_PER_MARKED_CLASS if has_markers else VOTERS)
    voters: list[GeneRule] = []
    for one, margins in list(zip(book.discretisations, book.margins, strict=True))[has_markers:]:
        genes = np.flatnonzero(one.alpha)
        purity = np.where(one.alpha[genes] >= _TELLING_ALPHA, one.alpha[genes], 0)
        strength = margins[genes] * np.where(purity > 0, 1, one.gain[genes] ** 2)
        best = genes[np.lexsort((-strength, -purity))[:count]]
        voters += [make_rule(one, int(gene), normalised, labels) for gene in best]
    return tuple(voters)


def rule_shares(voters: Sequence[GeneRule], normalised: np.ndarray, n_classes: int) -> np.ndarray:
    """Each class's share of the vote, or zeros for a sample on which no rule fires.

    A rule votes with its confidence, taken as if the classes were of one size.
    """
    totals, ballots = np.zeros((2, len(normalised), n_classes))
    for rule in voters:
        likelihood = (rule.sides + 0.5) / (rule.sides + 0.5).sum(axis=0)
        say = likelihood / likelihood.sum(axis=1, keepdims=True)
        intervals = rule.intervals(normalised[:, rule.gene])
        fired = np.flatnonzero(intervals != NOT_FIRED)
        if rule.target == ALL_CLASSES:
            totals[fired, : say.shape[1]] += say[intervals[fired]]
            ballots[fired] += 1
        else:
            totals[fired, rule.target] += say[intervals[fired], 1]
            ballots[fired, rule.target] += 1
    means = totals / np.maximum(ballots, 1)
    return means / np.maximum(means.sum(axis=1, keepdims=True), 1e-300)
