"""Gene selection by the balanced iterative random forest."""

from dataclasses import dataclass

import numpy as np

FEWEST_GENES = 30
MOST_ROUNDS = 8
_WORTH_ANOTHER_ROUND = 0.75  # of the genes remaining
_TIE = 0.01  # out-of-bag errors this close differ by the seed alone


@dataclass(frozen=True)
class Round:
    n_genes: int
    error: float


@dataclass(frozen=True)
class Selection:
    """The genes kept, most important first. `rounds[kept_round]` is the forest grown on them."""

    genes: np.ndarray
    importance: np.ndarray
    rounds: tuple[Round, ...]
    kept_round: int


def select_genes(
    values: np.ndarray,
    labels: np.ndarray,
    *,
    n_trees: int,
    seed: int,
    pool: np.ndarray | None = None,
    fewest: int = FEWEST_GENES,
) -> Selection:
    """Drop the genes of no importance, round after round, while the error does not get worse.

    A tie goes to the round with fewer genes. No round has fewer than `fewest`.
    """
    from core.retrieval.forest import grow_forest, quantile_bins

    genes = np.arange(values.shape[1]) if pool is None else pool
    bins, _ = quantile_bins(values if pool is None else values[:, pool])
    rounds: list[Round] = []
    for number in range(MOST_ROUNDS):
        forest = grow_forest(bins, labels, n_trees=n_trees, seed=(seed, number))
        rounds.append(Round(len(genes), 1 - forest.out_of_bag_accuracy))
        if rounds[-1].error > min(earlier.error for earlier in rounds) + _TIE:
            break
        ranking = np.argsort(-forest.importance, kind="stable")
        kept = genes[ranking], forest.importance[ranking], number
        survivors = np.sort(ranking[: max(fewest, np.count_nonzero(forest.importance > 0))])
        if len(survivors) > _WORTH_ANOTHER_ROUND * len(genes):
            break
        genes, bins = genes[survivors], bins[survivors]
    return Selection(kept[0], kept[1], tuple(rounds), kept[2])
