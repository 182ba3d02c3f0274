"""Files exactly as their owners saved them, against their known contents."""

import json
from collections import Counter

import numpy as np
import pytest

from core.errors import AmbiguousInputError, InputError
from core.files import ReadOptions, Source, read_cohort, read_patients

MATRICES = [
    "arff/9Tumors.arff",
    "arff/SRBCT.arff",
    "cbioportal/es0_data_expression_median.txt",
    "cls/P53_resampling_data.txt",
    "featurecounts/airway_subset_counts.txt",
    "gct/all_aml_test.gct",
    "gct/all_aml_train.gct",
    "gct13/aml_aml_train_marker_selection.gct",
    "gct13/counts_versioned_ids.gct",
    "gdc/test_set_1.counts.tsv.gz",
    "gdc/test_set_1.final.tsv.gz",
    "geo/GSE285754_series_matrix.txt",
    "geo/gse201926_raw_counts.tsv.gz",
    "golub/data_set_ALL_AML_independent.csv",
    "golub/data_set_ALL_AML_train.csv",
    "htseq/COH000246_D1.DUX4patched.HTSeq",
    "htseq/countMatrix_bulkRNA.tsv",
    "orange/geo-gds360.tab",
    "r/COREAD_CMS13_gex.csv",
    "r/SRP029880.raw_counts.tsv",
    "res/all_aml_train.res",
    "res/smaller.res",
    "xlsx/Alzheimer.xlsx",
    "xlsx/counts.xlsx",
]
NO_LABEL = {"", "NA", "None", "[Not Available]"}


@pytest.fixture(scope="module")
def expected(shared):
    entries = json.loads((shared / "files/expected.json").read_text(encoding="utf-8"))
    return {entry["file"]: entry for entry in entries}


@pytest.fixture
def read(shared):
    def read(matrix, *labels, **options):
        matrix, *labels = [Source.from_path(shared / "files" / name) for name in (matrix, *labels)]
        return read_cohort([matrix], labels, options=ReadOptions(**options))

    return read


def value_at(cohort, cell):
    sample = cell["sample"].strip("()")
    row = 0 if sample.startswith("single sample") else cohort.samples.index(sample)
    return cohort.values[row, cohort.genes.index(cell["gene"])]


def test_every_matrix_is_listed(expected):
    assert sorted(name for name, e in expected.items() if "first" in e["truth"]) == MATRICES


@pytest.mark.parametrize("name", MATRICES)
def test_matrix_has_its_known_contents(name, expected, read):
    truth, labels = expected[name]["truth"], expected[name]["labels_file"]
    column = (expected[labels]["truth"] if labels else truth).get("label_from")
    cohort = read(name, *filter(None, [labels]), label_column=column)

    assert cohort.reading["orientation"] == truth["orientation"]
    assert cohort.values.shape == (truth["n_samples"], truth["n_unique_gene_ids"])
    assert cohort.values[0, 0] == value_at(cohort, truth["first"]) == truth["first"]["value"]
    assert value_at(cohort, truth["cell"]) == pytest.approx(truth["cell"]["value"], rel=1e-12)
    assert np.nanmin(cohort.values) == pytest.approx(truth["min"])
    assert np.nanmax(cohort.values) == pytest.approx(truth["max"])
    assert np.isnan(cohort.values).sum() == truth["n_missing"]
    counts = truth.get("class_counts", {})
    assert cohort.class_counts == {k: n for k, n in counts.items() if k not in NO_LABEL}
    assert set(truth.get("clinical_columns", [])) <= set(cohort.clinical)
    assert all(row in " ".join(cohort.notes) for row in truth.get("summary_rows", []))


@pytest.mark.parametrize("name", [name for name in MATRICES if "Alzheimer" not in name])
def test_matrix_reads_alone_and_again_from_what_was_understood(name, read):
    cohort = read(name)
    assert read(name, **cohort.reading).digest == cohort.digest


@pytest.mark.parametrize(
    ("matrix", "labels", "column"),
    [
        ("golub/data_set_ALL_AML_train.csv", "golub/actual.csv", "cancer"),
        ("r/SRP029880.raw_counts.tsv", "r/SRP029880.colData.tsv", "group"),
        ("r/COREAD_CMS13_gex.csv", "r/COREAD_CMS13_subtypes.csv", None),
        (
            "cbioportal/es0_data_expression_median.txt",
            "cbioportal/es0_data_clinical_samples.txt",
            "SUBTYPE",
        ),
    ],
)
def test_label_column_is_chosen_only_where_there_is_one_choice(matrix, labels, column, read):
    assert read(matrix, labels).label_column == column


def test_labels_join_by_id_and_not_by_position(read):
    cohort = read("golub/data_set_ALL_AML_independent.csv", "golub/actual.csv")
    by_position = [cohort.labels[i] for i in np.argsort([int(s) for s in cohort.samples])]
    assert sum(a != b for a, b in zip(cohort.labels, by_position, strict=True)) == 14


def test_patient_table_joins_through_the_sample_table_in_either_order(read):
    tables = [f"cbioportal/es0_data_clinical_{kind}.txt" for kind in ("patients", "samples")]
    matrix = "cbioportal/es0_data_expression_median.txt"
    first, second = (read(matrix, *t, label_column="OS_STATUS") for t in (tables, tables[::-1]))
    assert first.classes == ("0:LIVING", "1:DECEASED")
    assert first.labels == second.labels


def test_cls_that_the_sample_names_contradict_is_stopped(read):
    files = ("gct13/aml_aml_train_marker_selection.gct", "gct/all_aml_train.cls")
    with pytest.raises(AmbiguousInputError, match=r"'AML_1' would be 'ALL'.*--label-order"):
        read(*files)
    cohort = read(*files, label_order="names")
    assert cohort.labels == tuple(sample[:3] for sample in cohort.samples)


def test_cls_with_bare_carriage_returns_is_read(shared):
    matrix = "gene," + ",".join(f"s{i}" for i in range(18)) + "\nTP53" + ",1" * 18
    labels = Source.from_path(shared / "files/cls/ES_NT.cls")
    cohort = read_cohort([Source("m.csv", matrix.encode())], [labels])
    assert set(Counter(cohort.labels).values()) == {3}
    assert (cohort.labels[0], cohort.labels[-1]) == ("ES12", "NT48")


def test_excel_dates_are_listed(read):
    notes = " ".join(read("cls/P53_resampling_data.txt").notes)
    assert all(date in notes for date in ("4-Sep", "2-Mar", "1-Sep"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cbioportal/lfs_pointer_data_mrna_seq_v2_rsem.txt", "Git LFS pointer"),
        ("geo/gse201926_series_matrix.txt.gz", "no values"),
        ("golub/actual.csv", "--labels"),
        ("gct/all_aml_train.cls", "--labels"),
        ("r/SRP029880.colData.tsv", "--labels"),
        ("r/COREAD_CMS13_subtypes.csv", "--labels"),
        ("cbioportal/es0_data_clinical_patients.txt", "--labels"),
    ],
)
def test_file_without_expression_values_is_refused(name, cause, read):
    with pytest.raises(InputError, match=cause) as refusal:
        read(name)
    assert name.split("/")[1] in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "shape", "scale"),
    [
        ("alon_colon", (62, 2000), "linear"),
        ("chiaretti_all", (128, 12625), "log"),
        ("golub_leukemia", (72, 7129), "linear"),
        ("gordon_lung", (181, 12533), "linear"),
        ("khan_srbct", (83, 2308), "linear"),
        ("liu_tall", (261, 417), "log"),
        ("nci60", (61, 6830), "log"),
        ("singh_prostate", (136, 12600), "linear"),
        ("tcga_kirc_counts", (138, 1000), "counts"),
        ("yeoh_all", (248, 2526), "linear"),
    ],
)
def test_cohort_reads_with_its_clinical_and_gene_tables(name, shape, scale, shared):
    def sources(ending):
        return [Source.from_path(path) for path in (shared / "cohorts").glob(name + ending)]

    genes = next(iter(sources(".genes.csv")), None)
    cohort = read_cohort(sources(".csv.gz"), sources(".clinical.csv"), genes)
    assert (cohort.values.shape, cohort.scale, cohort.label_column) == (shape, scale, "class")
    assert all(cohort.labels)
    assert bool(cohort.symbols or cohort.descriptions) == (genes is not None)
    assert cohort.group_column == ("patient" if name == "tcga_kirc_counts" else None)


def test_star_and_gdc_files_of_one_patient_agree(read, shared):
    cohort = read("htseq/countMatrix_bulkRNA.tsv")
    files = [Source.from_path(path) for path in sorted((shared / "files/gdc").iterdir())]
    patients = read_patients(files, cohort)
    np.testing.assert_array_equal(patients.values[0], patients.values[1])
    assert patients.values[0].sum() == 6176
    assert patients.symbols[0] == "TSPAN6"
