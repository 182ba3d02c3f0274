"""Time `read_cohort` against plain `pandas.read_csv` on a CSV file in each orientation.

Run from the project's root: python -m benchmarks.reading
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from core.files import Source, read_cohort

TARGET_RATIO = 2


def write_table(
    path: Path, corner: str, rows: list[str], columns: list[str], values: np.ndarray
) -> None:
    with path.open("w", encoding="utf-8") as file:
        print(corner, *columns, sep=",", file=file)
        for name, row in zip(rows, values, strict=True):
            print(name, ",".join(map(str, row.tolist())), sep=",", file=file)


def compare(path: Path, *, genes_in_rows: bool, repeats: int) -> tuple[float, float, float]:
    """Median seconds for each reader, and the median ratio of runs made back to back."""
    ours, theirs = [], []
    for _ in range(repeats):
        start = time.perf_counter()
        cohort = read_cohort([Source.from_path(path)])
        middle = time.perf_counter()
        frame = pd.read_csv(path)
        theirs.append(time.perf_counter() - middle)
        ours.append(middle - start)
    frame = frame.set_index(frame.columns[0])
    frame = frame.T if genes_in_rows else frame
    if (cohort.samples, cohort.genes) != (tuple(frame.index), tuple(frame.columns)):
        raise SystemExit(f"The readers disagree on the IDs of {path.name}.")
    np.testing.assert_allclose(cohort.values, frame.to_numpy(), rtol=1e-7)
    ratio = statistics.median(b / a for a, b in zip(ours, theirs, strict=True))
    return statistics.median(ours), statistics.median(theirs), ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--genes", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=5)
    size = parser.parse_args()
    values = np.random.default_rng(0).normal(8, 2, (size.samples, size.genes)).round(4)
    samples = [f"S{number}" for number in range(size.samples)]
    genes = [f"ENSG{number:011d}" for number in range(size.genes)]
    print(f"{size.samples:,} samples x {size.genes:,} genes, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cohort.csv")
        for title, table in {
            "samples in rows": ("sample", samples, genes, values),
            "genes in rows": ("gene", genes, samples, values.T),
        }.items():
            write_table(path, *table)
            ours, theirs, ratio = compare(
                path, genes_in_rows=table[0] == "gene", repeats=size.repeats
            )
            print(
                f"{title}: GeneCase {ours:.2f} s, pandas {theirs:.2f} s, {ratio:.1f} times as fast "
                f"(target {TARGET_RATIO}); the values agree"
            )


if __name__ == "__main__":
    main()
