"""Simpler methods on the same folds and the same prepared values."""

import numpy as np

from core.retrieval.neighbours import nearest, vote_shares, vote_weights
from core.retrieval.space import TrainingSet
from core.settings import Settings
from core.validation.nested import Fold

MAJORITY = "Majority class"
PLAIN_KNN = "5-NN on all genes"
LOGISTIC = "ANOVA + logistic regression"
SELECTION_ONLY = "Selection (BIRF, 5-NN)"
_K = 5
_ANOVA_GENES = 200


def predict_baselines(
    training: TrainingSet, fold: Fold, settings: Settings
) -> dict[str, np.ndarray]:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    inside = training.take(fold.train)
    labels = inside.labels
    preparation, seen = inside.prepare(settings)
    unseen = preparation.normalise(training.values, training.rows[fold.test])
    for values in (seen, unseen):
        preparation.log_in_place(values)
    scaler = StandardScaler(copy=False)
    for start in range(0, len(seen), 256):
        scaler.partial_fit(seen[start : start + 256])
    seen, unseen = scaler.transform(seen), scaler.transform(unseen)
    # With standardised genes, the F statistic ranks as the between-class sum of squares does.
    membership = (labels == np.unique(labels)[:, None]).astype(np.float32)
    between = (1 / membership.sum(axis=1)) @ (membership @ seen) ** 2
    genes = np.argsort(-between, kind="stable")[:_ANOVA_GENES]
    logistic = LogisticRegression(class_weight="balanced", max_iter=2000)
    selected = fold.selected_genes
    return {
        MAJORITY: np.full(len(unseen), np.bincount(labels).argmax()),
        PLAIN_KNN: _plain_knn(seen, labels, unseen),
        LOGISTIC: logistic.fit(seen[:, genes], labels).predict(unseen[:, genes]),
        SELECTION_ONLY: _plain_knn(seen[:, selected], labels, unseen[:, selected]),
    }


def _plain_knn(cases: np.ndarray, labels: np.ndarray, queries: np.ndarray) -> np.ndarray:
    squares = np.einsum("ij,ij->i", cases, cases) - 2 * (queries @ cases.T)
    found = nearest(squares, _K)
    squares = np.take_along_axis(squares, found, axis=1) + np.sum(queries**2, axis=1)[:, None]
    say = vote_weights(np.sqrt(np.abs(squares)), labels[found], np.bincount(labels), "plain")
    return np.asarray(vote_shares(say, labels[found], labels.max() + 1).argmax(axis=1))
