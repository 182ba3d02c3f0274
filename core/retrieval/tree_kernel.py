"""Compiled growth of balanced Gini trees on binned genes (one row of bins per gene)."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from core.compiled import kernel

BINS = 64  # the occupied bins of a node then fit one machine word
GENE, THRESHOLD, LEFT, CLASS = range(4)  # a node's fields; the right child follows the left
LEAF = -1
_ONE = np.uint64(1)


@kernel
def bin_genes(values: np.ndarray, edges: np.ndarray, bins: np.ndarray) -> None:
    """Count the edges below each value. Each argument has one row per gene."""
    for gene in range(values.shape[0]):
        own_edges = edges[gene]
        for sample in range(values.shape[1]):
            value, below = values[gene, sample], 0
            for edge in range(BINS):
                below += own_edges[edge] < value
            bins[gene, sample] = below


@kernel
def _random_below(state: np.ndarray, limit: int) -> np.uint64:
    """SplitMix64. Each tree has its own state, so threads cannot change what it draws."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((mixed >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)


@kernel
def _best_split(
    bins: np.ndarray,
    candidates: np.ndarray,
    members: np.ndarray,
    labels: np.ndarray,
    draws: np.ndarray,
    totals: np.ndarray,
    reciprocals: np.ndarray,
    scratch: np.ndarray,
) -> tuple[int, int]:
    """The gene and threshold with the least Gini impurity, by a counting sort over the bins."""
    counts, starts, own_bins, in_order, left = (
        scratch[0],
        scratch[1],
        scratch[2],
        scratch[3],
        scratch[4],
    )
    size, total, total_squares = len(members), 0, 0
    for count in totals:
        total += count
        total_squares += count * count
    best, best_gene, best_threshold = 0.0, LEAF, 0
    for gene in candidates:
        occupied = np.uint64(0)
        for member in range(size):
            own = bins[gene, members[member]]
            own_bins[member] = own
            counts[own] += 1
            occupied |= _ONE << np.uint64(own)
        filled = 0
        while occupied:
            own = np.uint64(trailing_zeros(occupied))
            occupied &= occupied - _ONE
            starts[own] = filled
            filled += counts[own]
            counts[own] = 0
        for member in range(size):
            own = own_bins[member]
            in_order[starts[own]] = member
            starts[own] += 1
        for label in range(len(totals)):
            left[label] = 0
        left_size, left_squares, right_squares = 0, 0, total_squares
        for position in range(size - 1):
            member = in_order[position]
            drawn, label = np.int64(draws[members[member]]), labels[members[member]]
            before = np.int64(left[label])
            left[label] = before + drawn
            left_size += drawn
            left_squares += drawn * (2 * before + drawn)
            right_squares -= drawn * (2 * (totals[label] - before) - drawn)
            purity = (
                left_squares * reciprocals[np.uint64(left_size)]
                + right_squares * reciprocals[np.uint64(total - left_size)]
            )
            if purity > best:
                below, above = own_bins[member], own_bins[in_order[position + 1]]
                if below != above:
                    best, best_gene, best_threshold = purity, gene, (below + above - 1) // 2
    return best_gene, best_threshold


@kernel
def _grow(
    bins: np.ndarray,
    labels: np.ndarray,
    draws: np.ndarray,
    n_classes: int,
    mtry: int,
    state: np.ndarray,
    nodes: np.ndarray,
) -> int:
    """Grow one tree to purity into `nodes`, and return how many it has."""
    members = np.flatnonzero(draws).astype(np.uint32)
    reciprocals = 1.0 / np.arange(draws.sum() + 1)
    scratch = np.zeros((5, max(BINS, len(members), n_classes)), np.uint32)
    totals = np.empty(n_classes, np.int64)
    candidates = np.empty(mtry, np.uint32)
    is_candidate = np.zeros(len(bins), np.bool_)
    spans = np.empty((len(nodes), 2), np.int64)
    spans[0, 0], spans[0, 1] = 0, len(members)
    node, n_nodes = -1, 1
    while node + 1 < n_nodes:
        node += 1
        start, end = spans[node, 0], spans[node, 1]
        totals[:] = 0
        for sample in members[start:end]:
            totals[labels[sample]] += draws[sample]
        nodes[node, CLASS] = totals.argmax()
        if totals.max() == totals.sum():
            continue
        for slot in range(mtry):
            drawn = _random_below(state, len(bins))
            while is_candidate[drawn]:
                drawn = _random_below(state, len(bins))
            is_candidate[drawn] = True
            candidates[slot] = drawn
        for drawn in candidates:
            is_candidate[drawn] = False
        gene, threshold = _best_split(
            bins, candidates, members[start:end], labels, draws, totals, reciprocals, scratch
        )
        if gene == LEAF:
            continue
        middle = start
        for position in range(start, end):
            if bins[gene, members[position]] <= threshold:
                members[middle], members[position] = members[position], members[middle]
                middle += 1
        nodes[node, GENE], nodes[node, THRESHOLD], nodes[node, LEFT] = gene, threshold, n_nodes
        spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
        spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, end
        n_nodes += 2
    return n_nodes


@kernel
def _descend(
    bins: np.ndarray, nodes: np.ndarray, sample: int, swapped_gene: int, donor: int
) -> tuple[int, np.uint64]:
    """The class a sample reaches with one gene taken from a donor, and a hash of the genes met."""
    node, met = 0, np.uint64(0)
    while nodes[node, GENE] != LEAF:
        gene = nodes[node, GENE]
        met |= _ONE << np.uint64(gene & 63)
        own = bins[gene, donor if gene == swapped_gene else sample]
        node = nodes[node, LEFT] + (own > nodes[node, THRESHOLD])
    return nodes[node, CLASS], met


@kernel
def _score_out_of_bag(
    bins: np.ndarray,
    labels: np.ndarray,
    unseen: np.ndarray,
    state: np.ndarray,
    nodes: np.ndarray,
    votes: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Add the tree's votes, and the balanced accuracy it loses when each gene is shuffled."""
    class_sizes = np.zeros(votes.shape[1], np.int64)
    right = np.empty(len(unseen), np.int64)
    genes_met = np.empty(len(unseen), np.uint64)
    for slot, sample in enumerate(unseen):
        predicted, genes_met[slot] = _descend(bins, nodes, sample, LEAF, 0)
        votes[sample, predicted] += 1
        right[slot] = predicted == labels[sample]
        class_sizes[labels[sample]] += 1
    shares = 1.0 / (np.count_nonzero(class_sizes) * class_sizes)
    donors = unseen.copy()
    for node in range(len(nodes)):
        gene = nodes[node, GENE]
        is_new = gene != LEAF
        for earlier in range(node):
            is_new &= nodes[earlier, GENE] != gene
        if not is_new:
            continue
        n_swapped = 0
        for slot, sample in enumerate(unseen):
            if genes_met[slot] >> np.uint64(gene & 63) & _ONE:
                other = n_swapped + np.int64(_random_below(state, len(unseen) - n_swapped))
                donors[n_swapped], donors[other] = donors[other], donors[n_swapped]
                predicted, _ = _descend(bins, nodes, sample, gene, donors[n_swapped])
                n_swapped += 1
                change = right[slot] - (predicted == labels[sample])
                losses[node] += change * shares[labels[sample]]


@kernel
def grow_trees(
    bins: np.ndarray,
    labels: np.ndarray,
    rows_by_class: np.ndarray,
    class_starts: np.ndarray,
    draws_per_class: int,
    mtry: int,
    seeds: np.ndarray,
    trees: np.ndarray,
    losses: np.ndarray,
) -> np.ndarray:
    """Fill `trees` and each node's importance in `losses`. Return the out-of-bag votes."""
    n_classes = len(class_starts) - 1
    votes = np.zeros((bins.shape[1], n_classes), np.int64)
    draws = np.empty(bins.shape[1], np.uint32)
    for tree in range(len(seeds)):
        state = seeds[tree : tree + 1].copy()
        draws[:] = 0
        for label in range(n_classes):
            rows = rows_by_class[class_starts[label] : class_starts[label + 1]]
            for _ in range(draws_per_class if len(rows) else 0):
                draws[rows[_random_below(state, len(rows))]] += 1
        n_nodes = _grow(bins, labels, draws, n_classes, mtry, state, trees[tree])
        unseen = rows_by_class[draws[rows_by_class] == 0]
        _score_out_of_bag(bins, labels, unseen, state, trees[tree, :n_nodes], votes, losses[tree])
    return votes


@kernel
def tally_votes(bins: np.ndarray, trees: np.ndarray, votes: np.ndarray) -> None:
    for nodes in trees:
        for sample in range(bins.shape[1]):
            votes[sample, _descend(bins, nodes, sample, LEAF, 0)[0]] += 1
