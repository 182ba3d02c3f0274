"""A tuned retrieval: polls the nearest cases about new samples."""

from dataclasses import dataclass

import numpy as np

from core.parallel import blocks
from core.retrieval.neighbours import nearest, vote_shares, vote_weights, weighted_distances
from core.settings import Vote

_CLOSEST_OF_CLASS = 3
_DISTANCES_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Poll:
    """One row per sample. `voters` count on from the real cases into the synthetic ones.

    `closeness` is minus the log of the mean squared distance to a class's closest real cases:
    it still tells a narrow win from a wide one when every neighbour agrees.
    """

    shares: np.ndarray
    closeness: np.ndarray
    voters: np.ndarray
    voter_shares: np.ndarray


@dataclass(frozen=True)
class Retriever:
    d: int
    k: int
    vote: Vote
    weights: np.ndarray
    smote: int
    synthetic: np.ndarray
    synthetic_labels: np.ndarray

    def poll(
        self, queries: np.ndarray, cases: np.ndarray, labels: np.ndarray, n_classes: int
    ) -> Poll:
        everyone = np.vstack([cases[:, : len(self.weights)], self.synthetic])
        all_labels = np.concatenate([labels, self.synthetic_labels])
        members = [np.flatnonzero(labels == label) for label in range(n_classes)]
        parts = []
        for some in blocks(len(queries), _DISTANCES_AT_ONCE // len(everyone)):
            distances = weighted_distances(queries[some], everyone, self.weights)
            voters = nearest(distances, self.k)
            say = vote_weights(
                np.take_along_axis(distances, voters, axis=1),
                all_labels[voters],
                np.bincount(all_labels),
                self.vote,
            )
            closest = [
                np.mean(np.sort(distances[:, rows])[:, :_CLOSEST_OF_CLASS] ** 2, axis=1)
                if len(rows)
                else distances.max(axis=1) ** 2
                for rows in members
            ]
            parts.append(
                (
                    vote_shares(say, all_labels[voters], n_classes),
                    -np.log(np.column_stack(closest) + 1e-6),
                    voters,
                    say / say.sum(axis=1, keepdims=True),
                )
            )
        return Poll(*map(np.concatenate, zip(*parts, strict=True)))
