"""Compiled Fayyad and Irani discretisation, and the purity of the intervals it makes."""

import numpy as np

from core.compiled import kernel

LABEL_BITS = 0xFFFFFF
_TIE = 1e-10  # per sample: entropies this close are equal, and the lowest cut wins


@kernel
def _entropy(counts: np.ndarray, start: int, end: int, x_log_x: np.ndarray) -> tuple[float, int]:
    """Entropy in bits times the number of samples, and the number of classes present."""
    total, entropy, present = 0, 0.0, 0
    for label in range(counts.shape[1]):
        count = counts[end, label] - counts[start, label]
        total += count
        entropy -= x_log_x[np.uint32(count)]
        present += count > 0
    return entropy + x_log_x[np.uint32(total)], present


@kernel
def _accepted_cut(
    counts: np.ndarray, ends: np.ndarray, start: int, end: int, x_log_x: np.ndarray
) -> tuple[int, float]:
    """The best boundary in a stretch and its gain in bits, or -1 if the MDL test refuses it."""
    size = ends[end] - ends[start]
    whole, k = _entropy(counts, start, end, x_log_x)
    best, least = -1, whole
    for boundary in range(start + 1, end):
        split = (
            x_log_x[np.uint32(ends[boundary] - ends[start])]
            + x_log_x[np.uint32(ends[end] - ends[boundary])]
        )
        for label in range(counts.shape[1]):
            split -= x_log_x[np.uint32(counts[boundary, label] - counts[start, label])]
            split -= x_log_x[np.uint32(counts[end, label] - counts[boundary, label])]
        if split < least - _TIE * size:
            best, least = boundary, split
    if best < 0:
        return -1, 0.0
    left, k_left = _entropy(counts, start, best, x_log_x)
    right, k_right = _entropy(counts, best, end, x_log_x)
    mean_left, mean_right = left / (ends[best] - ends[start]), right / (ends[end] - ends[best])
    partitions = np.log2(3.0**k - 2) if k < 100 else k * np.log2(3.0)
    delta = partitions - (k * whole / size - k_left * mean_left - k_right * mean_right)
    return (best, whole - least) if whole - least > np.log2(size - 1) + delta else (-1, 0.0)


@kernel
def _boundaries(
    labels: np.ndarray, is_tied: np.ndarray, size: int, counts: np.ndarray, ends: np.ndarray
) -> int:
    """Fill `ends` with the places worth cutting, and `counts` with the classes before each.

    The best cut never parts equal values, nor two runs of equal values all of one class.
    """
    found, run_is_mixed = 1, False
    for place in range(1, size):
        differs = labels[place] != labels[place - 1]
        if is_tied[place]:
            if differs and not run_is_mixed:
                run_start = place
                while is_tied[run_start]:
                    run_start -= 1
                ends[found] = run_start
                found += run_start > ends[found - 1]
            run_is_mixed |= differs
        else:
            ends[found] = place
            found += differs | run_is_mixed
            run_is_mixed = False
    ends[found] = size
    for label in range(counts.shape[1]):
        seen = 0
        for place in range(size):
            seen += labels[place] == label
            counts[place + 1, label] = seen
    for boundary in range(1, found + 1):
        for label in range(counts.shape[1]):
            counts[boundary, label] = counts[ends[boundary], label]
    return found


@kernel
def _purity(
    counts: np.ndarray, start: int, end: int, last: int, is_marker: bool
) -> tuple[float, int]:
    """An interval's purity and the class it names.

    A marker's interval must also be pure with both sides weighed equally, or "not this rare
    class" would be pure by rarity alone.
    """
    total, most, named = 0, 0, 0
    for label in range(counts.shape[1]):
        count = counts[end, label] - counts[start, label]
        total += count
        if count > most:
            most, named = count, label
    if not is_marker:
        return most / total, named
    for_named, against = most * counts[last, 1 - named], (total - most) * counts[last, named]
    return min(most / total, for_named / (for_named + against)), named


@kernel
def scan_sorted(
    keys: np.ndarray,
    target: int,
    n_classes: int,
    alpha: np.ndarray,
    gain: np.ndarray,
    is_cut: np.ndarray,
) -> None:
    """Discretise each row of `keys`: sorted values, missing last, with labels in the low bits.

    `alpha` is the least interval purity, or stays 0 if the intervals all name one class.
    `is_cut` marks the first value above each cut.
    """
    n_genes, n_samples = keys.shape
    is_marker, bits = target >= 0, keys.view(np.int64)
    x_log_x = np.arange(n_samples + 1) * np.log2(np.maximum(np.arange(n_samples + 1), 1))
    counts = np.zeros((n_samples + 1, 2 if is_marker else n_classes), np.int32)
    ends, pending = np.zeros(n_samples + 1, np.int32), np.empty(n_samples + 1, np.int64)
    labels, is_tied = np.empty(n_samples, np.int32), np.zeros(n_samples, np.bool_)
    for gene in range(n_genes):
        size = n_samples
        while size and np.isnan(keys[gene, size - 1]):
            size -= 1
        for place in range(size):
            label = bits[gene, place] & LABEL_BITS
            labels[place] = np.int64(label == target) if is_marker else label
        for place in range(size - 1):
            is_tied[place + 1] = np.float32(keys[gene, place + 1]) == np.float32(keys[gene, place])
        last = _boundaries(labels, is_tied, size, counts, ends)
        start, depth, pending[0] = 0, 1, last
        least, first_named, names_differ = 1.0, -1, False
        while depth and last > 1:
            end = pending[depth - 1]
            boundary, gained = _accepted_cut(counts, ends, start, end, x_log_x)
            if boundary >= 0:
                is_cut[gene, ends[boundary]] = True
                gain[gene] += gained / n_samples
                pending[depth] = boundary
                depth += 1
                continue
            purity, named = _purity(counts, start, end, last, is_marker)
            least = min(least, purity)
            first_named = named if start == 0 else first_named
            names_differ |= named != first_named
            start, depth = end, depth - 1
        alpha[gene] = least if names_differ else 0.0
