"""Which rows and columns are genes, which are samples, and what is set aside."""

import io

import numpy as np
import pandas as pd
import pytest

from core.errors import AmbiguousInputError, InputError
from core.files import ReadOptions, Source, read_cohort, read_patients


def sources(**files):
    return [Source(f"{name}.txt", text.encode()) for name, text in files.items()]


@pytest.mark.parametrize(
    "name",
    [
        "age",
        "AGE",
        "Age_Days",
        "os.time",
        "OS_MONTHS",
        "survival time",
        "WBC",
        "_score",
        "Ferritin",
    ],
)
@pytest.mark.parametrize("position", [0, 8])
def test_clinical_numbers_never_become_genes(name, position, frame, read):
    table = frame.copy()
    table.insert(position, name, [5, 61, 33, 47, 12, 70])
    cohort = read(table.to_csv())
    assert cohort.genes == tuple(frame.columns)
    assert cohort.clinical[name][1] == "61"
    assert name in " ".join(cohort.notes)
    assert name in read(table.to_csv(), data_columns=name).genes


@pytest.mark.parametrize("gene", ["EFS", "OS9", "MUT", "SET", "CLOCK", "C1orf127", "BMI1", "T"])
def test_genes_that_look_like_words_stay_genes(gene, frame, read):
    assert read(frame.assign(**{gene: 1.5}).to_csv()).genes[-1] == gene


def test_numeric_labels_are_not_a_gene(read):
    cohort = read("g1,g2,relapsed_5y\n1.5,2,1.0\n3,4,0\n5,6,1", label_column="relapsed_5y")
    assert (cohort.genes, cohort.labels) == (("g1", "g2"), ("1", "0", "1"))
    assert cohort.samples == ("row 1", "row 2", "row 3")


def test_numeric_ids_stay_text_on_both_axes(read):
    cohort = read('sample,7157,672,class\n01005,1,2,A\n="01010",3,4,B')
    assert (cohort.samples, cohort.genes) == (("01005", "01010"), ("7157", "672"))


def test_repeated_genes_take_the_mean_in_any_order(read):
    rows = ["TP53,0.1,", "MYC,5,6", "TP53,0.2,4", "TP53,0.3,2"]
    forward, backward = (read("\n".join(["gene,a,b", *r])) for r in (rows, rows[::-1]))
    np.testing.assert_allclose(forward.values, [[0.2, 5], [3, 6]])
    np.testing.assert_array_equal(forward.values, backward.values)


def test_infinities_and_missing_words_become_missing(read):
    cohort = read("gene,a,b,c\nTP53,-Inf,NA,1\nMYC,#DIV/0!,2,1e999\nCD19,3,null,4")
    assert np.isnan(cohort.values).sum() == 5
    assert "2 infinite values" in " ".join(cohort.notes)


def test_totals_and_repeated_headers_are_set_aside(read):
    cohort = read("gene,a,007,Total\nTP53,1,2,3\ngene,a,007,Total\nMYC,4,5,9\nTotal,5,7,12")
    assert cohort.values.tolist() == [[1, 4], [2, 5]]


def test_gene_without_a_symbol_takes_its_entrez_id(read):
    cohort = read("Hugo_Symbol\tEntrez_Gene_Id\ta\tb\nTP53\t7157\t1\t2\n\t10357\t3\t4")
    assert cohort.genes == ("TP53", "10357")


@pytest.mark.parametrize("samples", [("a",), ("a", "b"), ("a", "b", "c", "d")])
def test_row_of_measures_under_the_sample_names_is_not_the_header(samples, read):
    rows = [["Hybridization REF", *samples]]
    rows += [[name, *[cell] * len(samples)] for name, cell in [("gene_id", "Signal"), ("MYC", "1")]]
    cohort = read("\n".join(map("\t".join, rows)))
    assert (cohort.samples, cohort.genes) == (samples, ("MYC",))


def test_stray_quotes_do_not_swallow_rows(read):
    cohort = read('gene\tdescription\ta\nTP53\t"open\t1\nMYC\tshut"\t2\nCD19\t3" end\t3')
    assert cohort.values.tolist() == [[1, 2, 3]]


def test_geo_characteristics_follow_their_keys_when_rows_shift(read):
    cohort = read(
        '!Sample_characteristics_ch1\t"age: 5"\t"class: B"\n'
        '!Sample_characteristics_ch1\t"class: A"\t""\n'
        "!series_matrix_table_begin\nID_REF\tGSM1\tGSM2\n1\t2\t3\n!series_matrix_table_end\n"
    )
    assert (cohort.labels, cohort.clinical["age"]) == (("A", "B"), ("5", ""))


@pytest.mark.parametrize(
    ("text", "option", "answer", "first_row"),
    [
        (",a,b\nc,1,2\nd,3,4", "orientation", "genes_in_rows", [1, 3]),
        ("gene\ta\nTP53\t1,234\nMYC\t56", "decimal_mark", "point", [1234, 56]),
        ("gene;a\nTP53;1.234\nMYC;56", "decimal_mark", "comma", [1234, 56]),
    ],
)
def test_what_is_ambiguous_is_asked(text, option, answer, first_row, read):
    with pytest.raises(AmbiguousInputError, match="--" + option.replace("_", "-")) as question:
        read(text)
    assert question.value.option == option
    assert answer in question.value.choices
    assert read(text, **{option: answer}).values[0].tolist() == first_row


def test_one_workbook_holds_values_and_labels_but_two_matrices_are_asked(frame, read):
    def workbook(**sheets):
        file = io.BytesIO()
        with pd.ExcelWriter(file) as writer:
            for name, table in sheets.items():
                table.to_excel(writer, sheet_name=name)
        return file.getvalue()

    both = workbook(labels=frame[[]].assign(group=list("AAABBB")), values=frame)
    assert read(both, both).labels == tuple("AAABBB")
    two = workbook(raw=frame, doubled=frame * 2)
    with pytest.raises(AmbiguousInputError, match="--sheet"):
        read(two)
    np.testing.assert_array_equal(read(two, sheet="doubled").values, frame * 2)


@pytest.mark.parametrize(
    ("sample", "gene"),
    [
        *[("sample", "gene"), ("sample", "variable"), ("name", "gene"), ("Var2", "Var1")],
        *[("Probe", "Gen"), ("paciente", "gene"), ("sample", "marker")],
    ],
)
@pytest.mark.parametrize("order", ["sgcv", "gsvc", "vcgs"])
def test_long_table_reads_as_the_wide_one(sample, gene, order, frame, read):
    wide = frame / 3
    long = wide.assign(c=list("AABBAB")).rename_axis("s").reset_index()
    long = long.melt(["s", "c"], var_name="g", value_name="v")[list(order)].drop(index=9)
    headings = {"s": sample, "g": gene, "c": "class", "v": "value"}
    cohort = read(long.rename(columns=headings).to_csv(index=order == "gsvc"))
    wide.iloc[3, 1] = np.nan
    assert (cohort.samples, cohort.genes) == (tuple(wide.index), tuple(wide.columns))
    assert cohort.labels == tuple("AABBAB")
    np.testing.assert_array_equal(cohort.values, wide)


@pytest.mark.parametrize("n_described", [0, 30])
def test_numbered_patients_in_a_long_table_are_not_averaged_into_one(n_described, read):
    rows = [("paciente", "Gen", "Wert"), (11, "TP53", 1.5), (11, "MYC", 2), (12, "TP53", 3)]
    rows += [(12, "MYC", 4), (13, "MYC", 6), (13, "TP53", 5)]
    described = ["".join(f",note {c}" for c in range(n_described)), *[",seen" * n_described] * 6]
    cohort = read(
        "\n".join("{},{},{}{}".format(*r, d) for r, d in zip(rows, described, strict=True))
    )
    assert (cohort.samples, cohort.genes) == (("11", "12", "13"), ("TP53", "MYC"))
    assert cohort.values.tolist() == [[1.5, 2], [3, 4], [5, 6]]


def test_repeated_genes_or_visits_do_not_make_a_table_long(read):
    probes = read("symbol,strand,a,b\nTP53,plus,1,2\nTP53,plus,3,4\nMYC,minus,5,6\nMYC,minus,7,8")
    assert probes.values.tolist() == [[2, 6], [3, 7]]
    rows = [f"{'TP53' if n < 5 else 'MYC'},{n},{'APM'[n % 3]}" for n in range(10)]
    assert read("\n".join(["symbol,P1,call", *rows])).values.tolist() == [[2, 7]]
    rows = [f"S{n},P{n // 2},visit {n % 2},{n},{n * n}" for n in range(8)]
    assert read("\n".join(["sample,patient,when,TP53,MYC", *rows])).values.shape == (8, 2)


def test_long_table_keeps_what_describes_genes_and_samples_and_asks_which_value(read):
    text = (
        "sample,age,gene_id,symbol,count,tpm\n"
        "a,7,7157,TP53,1,1.5\na,7,4609,MYC,2,2.5\na,7,4609,MYC,4,3.5\n"
        "b,54,7157,TP53,3,3.5\nb,54,4609,MYC,5,4.5"
    )
    with pytest.raises(AmbiguousInputError, match="--value-column"):
        read(text)
    cohort = read(text, value_column="count")
    assert (cohort.genes, cohort.symbols) == (("7157", "4609"), ("TP53", "MYC"))
    assert (cohort.values.tolist(), cohort.clinical["age"]) == ([[1, 3], [3, 5]], ("7", "54"))


def test_sparse_arff_leaves_out_zeros_and_the_first_class(read):
    cohort = read(
        "@attribute TP53 numeric\n@attribute MYC numeric\n@attribute class {'T, early',B}\n@data\n"
        "{0 1.5, 2 B}\n% a remark\n{1 ?,0 2}\n{}\n3,4,B\n{1 5, 2 'T, early'}"
    )
    np.testing.assert_array_equal(cohort.values, [[1.5, 0], [2, np.nan], [0, 0], [3, 4], [0, 5]])
    assert cohort.labels == ("B", "T, early", "T, early", "B", "T, early")


def test_large_matrices_are_single_precision_and_c_ordered(frame, read, monkeypatch):
    monkeypatch.setattr("core.files.table.MOST_FLOAT64_CELLS", 10)
    values = read(frame.T.to_csv()).values
    assert values.flags.c_contiguous
    np.testing.assert_array_equal(values, frame.to_numpy(np.float32), strict=True)


def test_single_sample_files_combine_by_gene():
    cohort = read_cohort(sources(a="TP53\t1\nMYC\t2", b="CD19\t5\nMYC\t4\nTP53\t3"))
    assert (cohort.samples, cohort.genes) == (("a", "b"), ("TP53", "MYC", "CD19"))
    np.testing.assert_array_equal(cohort.values, [[1, 2, np.nan], [3, 4, 5]])


@pytest.mark.parametrize(
    ("other", "cause"),
    [("7157\t1\n4609\t2", "share only 0 genes"), ("TP53\t-1.5\nMYC\t2.5", "look log")],
)
def test_files_that_cannot_be_compared_do_not_combine(other, cause):
    with pytest.raises(InputError, match=cause):
        read_cohort(sources(a="TP53\t100\nMYC\t2000", b=other))


@pytest.mark.parametrize(
    "text",
    [
        "7157,672,4609\n5,6,7",
        "7157,5\n672,6\n4609,7",
        "id,17\n7157,5\n672,6\n4609,7",
        ",0\n7157,5\n672,6\n4609,7",
        "Patient:,Jo Bloggs\nDate:,3 May\ngene,value\n7157,5\n672,6\n4609,7",
        "symbol,entrez,value\nTP53,7157,5\nBRCA1,672,6\nMYC,4609,7",
        "value,gene\n5,7157\n6,672\n7,4609",
        "sample,7157,672,4609\n17,5,6,7",
    ],
)
def test_the_cohorts_genes_settle_how_a_patient_lies(text, read):
    cohort = read("gene,a,b\n672,1,2\n4609,3,4\n7157,5,6")
    patient = read_patients(sources(new=text), cohort)
    assert (patient.genes, patient.values.tolist()) == (("7157", "672", "4609"), [[5, 6, 7]])


@pytest.mark.parametrize("text", ["5.5\n6\n7", "5.5,6,7", "new,5.5,6,7", "new\n5.5\n6\n7"])
def test_values_without_gene_ids_need_confirming(text, read):
    cohort = read("gene,a,b\nTP53,1,2\nMYC,3,4\nCD19,5,6")
    with pytest.raises(AmbiguousInputError, match="--gene-order"):
        read_patients(sources(new=text), cohort)
    patient = read_patients(sources(new=text), cohort, options=ReadOptions(gene_order="cohort"))
    assert (patient.samples, patient.values.tolist()) == (("new",), [[5.5, 6, 7]])


@pytest.mark.parametrize("text", ["sample,TP53,ABC\nP,1,low", "gene,P\nTP53,1\nABC,low"])
def test_text_in_a_patients_only_value_is_refused(text, read):
    with pytest.raises(InputError, match="'low' is not a number"):
        read_patients(sources(new=text), read("gene,a,b\nTP53,1,2\nABC,3,4"))


def test_patient_with_no_values_is_kept_to_be_answered(read):
    batch = "sample,TP53,MYC\nP1,1,2\nP2,,\nP3,3,4"
    assert read(batch).samples == ("P1", "P3")
    assert read_patients(sources(new=batch), read(batch)).samples == ("P1", "P2", "P3")


def test_patient_gives_the_measure_that_suits_the_cohort(read):
    gdc = sources(new="gene_id\tunstranded\ttpm_unstranded\nTP53\t120\t14.5\nMYC\t35\t4.5")
    assert read_patients(gdc, read("gene,a\nTP53,90\nMYC,0")).values[0, 0] == 120
    assert read_patients(gdc, read("gene,a\nTP53,90.5\nMYC,0")).values[0, 0] == 14.5
