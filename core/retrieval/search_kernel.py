"""Compiled search for nearest cases under many weightings at once: the GA's fitness."""

import numpy as np

from core.compiled import kernel

_CELLS_PER_PRODUCT = 150_000


@kernel
def _keep_nearest(
    products: np.ndarray,
    case_norms: np.ndarray,
    query_norms: np.ndarray,
    distances: np.ndarray,
    found: np.ndarray,
) -> None:
    """Pass each case down a sorted list without branching, for all weightings in step.

    The bits of a float that is not negative sort as it does, so one integer carries both a
    squared distance and, in its low half, the case.
    """
    n_queries, k, n_weightings = found.shape
    best = np.empty((k, n_weightings), np.int64)
    keys = np.empty(n_weightings, np.int64)
    for query in range(n_queries):
        best[:] = np.iinfo(np.int64).max
        for case in range(len(products)):
            for one in range(n_weightings):
                square = products[case, query, one] + case_norms[case, one]
                bits = np.float32(square + query_norms[query, one]).view(np.int32)
                keys[one] = np.int64(max(bits, 0)) << 32 | case
            for place in range(k):
                for one in range(n_weightings):
                    kept, key = best[place, one], keys[one]
                    best[place, one], keys[one] = min(kept, key), max(kept, key)
        for place in range(k):
            for one in range(n_weightings):
                found[query, place, one] = best[place, one] & 0xFFFFFFFF
                square = np.int32(best[place, one] >> 32).view(np.float32)
                distances[query, place, one] = np.sqrt(square)


def nearest_under(
    weightings: np.ndarray, queries: np.ndarray, cases: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Distances and rows of the nearest cases (queries × weightings × k), in single precision.

    `weightings` multiply the squared differences: one row per coordinate, one column each.
    """
    width, n_weightings = weightings.shape
    shape = len(queries), min(k, len(cases)), n_weightings
    distances, found = np.empty(shape, np.float32), np.empty(shape, np.int64)
    case_norms, query_norms = cases**2 @ weightings, queries**2 @ weightings
    step = max(1, _CELLS_PER_PRODUCT // (len(cases) * n_weightings))
    for start in range(0, len(queries), step):
        some = slice(start, start + step)
        weighted = (-2 * queries[some].T)[:, :, None] * weightings[:, None, :]
        products = (cases @ weighted.reshape(width, -1)).reshape(len(cases), -1, n_weightings)
        _keep_nearest(products, case_norms, query_norms[some], distances[some], found[some])
    return distances.swapaxes(1, 2), found.swapaxes(1, 2)
