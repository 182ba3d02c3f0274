"""Kernel PCA of the selected genes."""

from dataclasses import dataclass

import numpy as np

from core.settings import MOST_COMPONENTS, Kernel

_DEGREE = 3
_NEGLIGIBLE = 1e-9  # of the largest eigenvalue


@dataclass(frozen=True)
class Components:
    """Standardised genes, or their kernel with the `landmarks`, times `projection` less `offsets`.

    With the kernel `off` the genes are their own components. Coordinates are scaled so that
    `variance_shares` are their variances.
    """

    kernel: Kernel
    centre: np.ndarray
    spread: np.ndarray
    landmarks: np.ndarray
    projection: np.ndarray
    offsets: np.ndarray
    variance_shares: np.ndarray

    def standardise(self, logs: np.ndarray) -> np.ndarray:
        return (logs - self.centre) / self.spread

    def transform(self, logs: np.ndarray) -> np.ndarray:
        standard = self.standardise(logs)
        if self.kernel == "off":
            return standard * self.projection
        if self.kernel == "linear":
            return standard @ self.projection
        return _kernel(self.kernel, standard, self.landmarks) @ self.projection - self.offsets

    def secant(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The matrix that takes two samples' difference exactly to their components' difference."""
        if self.kernel in ("off", "linear"):
            linear = np.diag(self.projection) if self.kernel == "off" else self.projection
            return linear / self.spread[:, None]
        pair = self.standardise(np.stack([first, second]))
        midway = self.kernel == "rbf"
        gradients = self.landmarks - midway * pair.mean(axis=0)
        run = gradients @ (pair[0] - pair[1])
        rise = np.subtract(*_kernel(self.kernel, pair, self.landmarks))
        slopes = np.divide(rise, run, out=np.zeros_like(run), where=run != 0)
        return (gradients.T * slopes) @ self.projection / self.spread[:, None]


def fit_components(logs: np.ndarray, kernel: Kernel) -> Components:
    centre, spread = logs.mean(axis=0, dtype=float), logs.std(axis=0, dtype=float)
    spread[spread <= 1e-6 * np.abs(centre)] = 1
    standard = (logs - centre) / spread
    n_samples, n_genes = standard.shape
    landmarks, offsets = np.empty((0, n_genes)), np.empty(0)
    if kernel == "off":
        shares = np.full(n_genes, 1 / n_genes)
        return Components(kernel, centre, spread, landmarks, np.sqrt(shares), offsets, shares)
    if kernel != "linear":
        landmarks, gram = standard, _kernel(kernel, standard, standard)
        means = gram.mean(axis=0)
        eigenvalues, vectors, total = _leading(gram - means - means[:, None] + means.mean())
        projection = (vectors - vectors.mean(axis=0)) / np.sqrt(eigenvalues)
    elif n_genes < n_samples:
        eigenvalues, projection, total = _leading(standard.T @ standard)
    else:
        eigenvalues, vectors, total = _leading(standard @ standard.T)
        projection = standard.T @ vectors / np.sqrt(eigenvalues)
    projection = projection * np.sqrt(n_samples / total)
    if kernel != "linear":
        offsets = means @ projection
    return Components(kernel, centre, spread, landmarks, projection, offsets, eigenvalues / total)


def _kernel(kernel: Kernel, samples: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    gamma, products = 1 / samples.shape[1], samples @ landmarks.T
    if kernel == "poly":
        return (gamma * products + 1) ** _DEGREE
    squares = np.sum(samples**2, axis=1)[:, None] + np.sum(landmarks**2, axis=1)
    return np.exp(-gamma * (squares - 2 * products))


def _leading(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The largest eigenvalues (one at least), their vectors with a fixed sign, and the trace."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    if eigenvalues[-1] <= _NEGLIGIBLE:
        return np.ones(1), np.zeros((len(gram), 1)), 1.0
    rank = min(MOST_COMPONENTS, int(np.sum(eigenvalues > _NEGLIGIBLE * eigenvalues[-1])))
    vectors = vectors[:, ::-1][:, :rank]
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(rank)])
    return eigenvalues[::-1][:rank], vectors * signs, float(np.trace(gram))
