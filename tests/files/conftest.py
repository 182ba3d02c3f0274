import numpy as np
import pandas as pd
import pytest

from core.files import ReadOptions, Source, read_cohort


def as_source(name, content):
    return Source(name, content.encode() if isinstance(content, str) else content)


@pytest.fixture
def read():
    """Read a matrix and any label files given as text or bytes."""

    def read(matrix, *labels, annotation=None, **options):
        return read_cohort(
            [as_source("matrix.csv", matrix)],
            [as_source("labels.csv", content) for content in labels],
            annotation and as_source("probes.csv", annotation),
            ReadOptions(**options),
        )

    return read


@pytest.fixture
def frame():
    """Six samples by eight genes, with negative values and values in the thousands."""
    values = (np.random.default_rng(0).lognormal(6, 1.5, (6, 8)) - 100).round(2)
    genes = ["TP53", "BRCA1", "1007_s_at", "CD19", "HLA-A", "MYC", "HOXA9", "CD33"]
    samples = pd.Index(["01005", "P-2", "P 3", "Zoë", "P5", "P6"], name="sample")
    return pd.DataFrame(values, index=samples, columns=genes)
