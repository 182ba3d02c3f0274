import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.retrieval import tree_kernel
from core.retrieval.forest import grow_forest, quantile_bins
from core.retrieval.tree_kernel import CLASS, GENE, LEAF, LEFT, THRESHOLD


def descend(nodes, sample):
    """The class that a sample reaches, and the genes it meets."""
    node, met = nodes[0], []
    while node[GENE] != LEAF:
        met.append(node[GENE])
        node = nodes[node[LEFT] + (sample[node[GENE]] > node[THRESHOLD])]
    return node[CLASS], met


def plain_losses(bins, labels, unseen, nodes, state):
    """Each gene is shuffled among the samples, and they all go down the tree again."""
    shares = 1 / (len(set(labels[unseen])) * np.bincount(labels[unseen])[labels[unseen]])
    losses, donors = {}, list(unseen)
    for gene in dict.fromkeys(nodes[nodes[:, GENE] != LEAF, GENE]):
        losses[gene], turn = 0, 0
        for sample, share in zip(unseen, shares, strict=True):
            own = bins[:, sample].copy()
            before, met = descend(nodes, own)
            if gene % 64 in np.mod(met, 64):
                other = turn + int(tree_kernel._random_below(state, len(unseen) - turn))
                donors[turn], donors[other] = donors[other], donors[turn]
                own[gene], turn = bins[gene, donors[turn]], turn + 1
            after = descend(nodes, own)[0]
            losses[gene] += share * (int(before == labels[sample]) - int(after == labels[sample]))
    return losses


@given(st.integers(0, 10**6), st.sampled_from([2, 5, 150]), st.integers(2, 6))
def test_votes_and_importance_equal_a_plain_descent(seed, n_genes, n_classes):
    random = np.random.default_rng(seed)
    labels = np.arange(60, dtype=np.uint32) % n_classes
    bins, _ = quantile_bins(labels[:, None] / 2 + random.normal(size=(60, n_genes)))
    forest = grow_forest(bins, labels, n_trees=1, seed=seed)
    [nodes], unseen = forest.trees, np.sort(random.permutation(60)[:25]).astype(np.uint32)
    reached = [descend(nodes, sample)[0] for sample in bins.T]
    assert forest.vote_shares(bins).argmax(axis=1).tolist() == reached

    votes, losses = np.zeros((60, n_classes), np.int64), np.zeros(len(nodes))
    state, last_use = np.array([seed], np.uint64), np.full(n_genes, LEAF, np.int32)
    expected = plain_losses(bins, labels, unseen, nodes, state.copy())
    tree_kernel._score_out_of_bag(bins, labels, unseen, state, last_use, nodes, votes, losses)
    assert np.argwhere(votes).tolist() == [[sample, reached[sample]] for sample in unseen]
    found = [losses[nodes[:, GENE] == gene].sum() for gene in expected]
    np.testing.assert_allclose(found, list(expected.values()), atol=1e-12)
    assert (last_use == LEAF).all()
