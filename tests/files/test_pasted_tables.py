"""Two patients in one file are kept apart, or the reader stops."""

import numpy as np
import pandas as pd
import pytest

from core.errors import AmbiguousInputError, InputError

GENES = pd.Index(["TP53", "MYC", "CD19", "CD33", "BRCA1", "EGFR", "KRAS", "GAPDH"], name="gene")
FIRST, SECOND = (pd.Series(np.arange(8) + start, GENES) for start in (0.5, 10.5))


@pytest.mark.parametrize("header", [False, ["count"]])
@pytest.mark.parametrize("step", [1, -1])
def test_files_joined_end_to_end_are_averaged_only_on_request(header, step, read):
    text = FIRST.to_csv(header=header) + SECOND[::step].to_csv(header=header)
    with pytest.raises(AmbiguousInputError, match=r"8 genes 2 times.*--repeated-genes"):
        read(text)
    assert read(text, repeated_genes="mean").values.tolist() == [list(FIRST + 5)]


@pytest.mark.parametrize("headings", ["102,101", "P3,P4"])
def test_a_second_table_under_other_headings_is_named(headings, read):
    with pytest.raises(InputError, match="line 4: another table starts"):
        read(f"gene,101,102\nTP53,1.5,2\nMYC,3,4\ngene,{headings}\nCD19,5,6\nCD33,7,8")


def test_a_plain_copy_and_neighbouring_spots_need_no_question(read):
    assert read(FIRST.to_csv(header=False) * 2).values.tolist() == [list(FIRST)]
    spots = pd.concat([FIRST, SECOND]).loc[GENES]
    assert read(spots.to_csv(header=False)).values.tolist() == [list(FIRST + 5)]


def test_tables_side_by_side_must_list_their_genes_alike(read):
    def beside(second):
        halves = [FIRST.rename("P1").reset_index(), second.rename("P2").reset_index()]
        return pd.concat(halves, axis=1).to_csv(index=False)

    assert read(beside(SECOND)).values.tolist() == [list(FIRST), list(SECOND)]
    with pytest.raises(InputError, match=r"column \d and column \d .* orders, from line 2"):
        read(beside(SECOND[::-1]))


@pytest.mark.parametrize(("samples", "header"), [(["P1"], True), (["P1", "P2"], False)])
def test_a_long_table_names_its_samples_even_alone_or_without_a_header(samples, header, read):
    long = pd.concat({"P1": FIRST, "P2": SECOND}, names=["sample"]).rename("value").loc[samples]
    cohort = read(long.to_csv(header=header))
    assert (cohort.samples, cohort.values.ravel().tolist()) == (tuple(samples), list(long))


def test_replicates_in_a_long_table_are_averaged_on_request_and_within_each_sample(read):
    wells = [FIRST, FIRST + 1, SECOND, SECOND + 1]
    long = pd.concat(wells, keys=["P1", "P1", "P2", "P2"], names=["Probe", "Gen"]).rename("Wert")
    text = long.swaplevel().loc[GENES].to_csv()
    with pytest.raises(AmbiguousInputError, match="'P1' has several values for 8 of its 8"):
        read(text)
    cohort = read(text, repeated_genes="mean")
    assert cohort.values.tolist() == [list(FIRST + 0.5), list(SECOND + 0.5)]


def test_a_long_table_with_many_gaps_keeps_its_samples_apart(read):
    halves = {f"P{n}": FIRST[n % 2 :: 2] + n for n in range(4)}
    cohort = read(pd.concat(halves, names=["paciente"]).rename("value").to_csv())
    np.testing.assert_array_equal(cohort.values, pd.DataFrame(halves).loc[list(cohort.genes)].T)


@pytest.mark.parametrize("n_genes", [2, 8])
@pytest.mark.parametrize("labels", [("tumour", "normal"), ("TP53", "KRAS")])
def test_paired_samples_are_not_a_long_table(labels, n_genes, read):
    table = pd.DataFrame(np.arange(6 * n_genes).reshape(6, -1), columns=list(GENES[:n_genes]))
    paired = table.assign(sample=list("abcdef"), patient=list("xxyyzz"), target=labels * 3)
    cohort = read(paired.set_index("sample").to_csv(), label_column="target")
    assert (cohort.values.tolist(), cohort.labels) == (table.values.tolist(), labels * 3)
