"""Whether one method beats another on the same folds."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class PairedTest:
    """The mean difference over folds, with two-sided p-values.

    `p_value` is the paper's paired t-test. Folds share most of their training samples, which
    makes it too bold; `corrected_p_value` is Nadeau and Bengio's remedy.
    """

    difference: float
    p_value: float
    corrected_p_value: float


def paired_test(first: np.ndarray, second: np.ndarray, test_to_train: float) -> PairedTest:
    from scipy.special import stdtr

    differences = np.round(first - second, 12)
    mean, variance, n = float(differences.mean()), differences.var(ddof=1), len(differences)

    def p_value(share_of_variance: float) -> float:
        if variance < 1e-20:  # every fold agrees, so only a sign test is left
            return 1.0 if mean == 0 else 2 * 0.5**n
        return float(2 * stdtr(n - 1, -abs(mean) / np.sqrt(variance * share_of_variance)))

    return PairedTest(mean, p_value(1 / n), p_value(1 / n + test_to_train))
