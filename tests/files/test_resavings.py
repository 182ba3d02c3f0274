"""However a table is saved again, it reads the same."""

import csv
import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from core.files import Source, export_cohort, read_cohort, read_patients

LABELS = ("ALL", "AML", "n/a", "ALL", "Tumör, late", "AML")


def as_excel(table, **options):
    file = io.BytesIO()
    table.to_excel(file, **options)
    return file.getvalue()


def with_title(table):
    padding = "," * table.shape[1]
    return f"Leukaemia study{padding}\nExported 3 May, by JS\n{padding}\n{table.to_csv()}"


def with_thousands(table):
    return table.map(lambda v: f"{v:,.2f}" if isinstance(v, float) else v)


def in_german(table):
    swap = str.maketrans(",.", ".,")
    return table.map(lambda v: f"{v:,.2f}".translate(swap) if isinstance(v, float) else v)


def with_decimal_commas(table):
    return table.map(lambda v: str(v).replace(".", ",") if isinstance(v, float) else v)


SAVINGS = {
    "csv": lambda t: t.to_csv(),
    "tsv": lambda t: t.to_csv(sep="\t"),
    "pipes": lambda t: t.to_csv(sep="|"),
    "semicolons": lambda t: t.to_csv(sep=";"),
    "semicolons and decimal commas": lambda t: with_decimal_commas(t).to_csv(sep=";"),
    "tabs and decimal commas": lambda t: with_decimal_commas(t).to_csv(sep="\t"),
    "quoted decimal commas": lambda t: with_decimal_commas(t).to_csv(),
    "thousands": lambda t: with_thousands(t).to_csv(),
    "german thousands": lambda t: in_german(t).to_csv(sep=";"),
    "sep line": lambda t: "sep=;\n" + t.to_csv(sep=";"),
    "all quoted": lambda t: t.to_csv(quoting=csv.QUOTE_ALL),
    "write.csv": lambda t: t.rename_axis("").to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "write.table": lambda t: t.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "write.table with tabs": lambda t: t.to_csv(sep="\t", index_label=False),
    "row numbers": lambda t: t.reset_index().to_csv(),
    "commented header": lambda t: "# made by a script\n#" + t.to_csv(sep="\t"),
    "byte-order mark": lambda t: t.to_csv().encode("utf-8-sig"),
    "utf-16": lambda t: t.to_csv(sep="\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda t: t.to_csv().encode("utf-16-be"),
    "windows": lambda t: t.to_csv(lineterminator="\r\n").encode("cp1252"),
    "old mac": lambda t: t.to_csv(lineterminator="\r"),
    "doubled returns": lambda t: t.to_csv(lineterminator="\r\r\n"),
    "no last newline": lambda t: t.to_csv().rstrip(),
    "title": with_title,
    "markdown fence": lambda t: f"```csv\n{t.to_csv()}```",
    "footer": lambda t: t.to_csv() + "\nSource: our laboratory\n",
    "empty rows": lambda t: t.to_csv(lineterminator="\n\n,,\n"),
    "trailing delimiters": lambda t: t.to_csv(lineterminator=",,\n"),
    "empty first column": lambda t: re.sub(r"(?m)^(?=.)", ",", t.to_csv()),
    "spaces": lambda t: t.to_csv(sep=";").replace(";", " ; "),
    "spaces after commas": lambda t: re.sub(r",(?! )", ", ", t.to_csv()),
    "gzip": lambda t: gzip.compress(t.to_csv().encode()),
    "excel": as_excel,
    "excel with margins": lambda t: as_excel(t, startrow=3, startcol=2),
    "parquet": lambda t: t.astype({c: str for c in t if t[c].dtype == object}).to_parquet(),
}
every_saving = pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)


def assert_holds(cohort, frame):
    assert cohort.samples == tuple(frame.index)
    assert cohort.genes == tuple(frame.columns)
    np.testing.assert_array_equal(cohort.values, frame.to_numpy())


@every_saving
@pytest.mark.parametrize("transposed", [False, True])
def test_cohort_survives(save, transposed, frame, read):
    table = frame.copy()
    table.insert(0, "Class", LABELS)
    table["age"] = ["7", "54", "", "61", "33", "12"]
    cohort = read(save(table.T.rename_axis("gene") if transposed else table))
    assert_holds(cohort, frame)
    assert cohort.labels == LABELS
    assert cohort.clinical["age"] == tuple(table["age"])


@every_saving
@pytest.mark.parametrize("columns", [["class"], ["sex", "class"]])
def test_label_file_survives(save, columns, frame, read):
    labels = pd.DataFrame({"sex": list("FMFMFM"), "class": LABELS}, index=frame.index)
    assert read(frame.to_csv(), save(labels[columns][::-1])).labels == LABELS


@every_saving
@pytest.mark.parametrize("transposed", [False, True])
def test_one_patient_survives(save, transposed, frame, read):
    patient = frame.iloc[[3], ::-1]
    content = save(patient.T.rename_axis("gene") if transposed else patient)
    source = Source("patient", content.encode() if isinstance(content, str) else content)
    assert_holds(read_patients([source], read(frame.to_csv())), patient)


@pytest.mark.parametrize("name", ["utf-16", "windows", "all quoted", "gzip", "empty rows"])
def test_block_boundaries_change_nothing(name, frame, read, monkeypatch):
    table = frame.assign(note='two\nlines, "quoted"')
    for size in range(20, 60, 2):
        monkeypatch.setattr("core.files.source.BLOCK_BYTES", size)
        cohort = read(SAVINGS[name](table))
        assert_holds(cohort, frame)
        assert {" ".join(n.split()) for n in cohort.clinical["note"]} == {'two lines, "quoted"'}


matrices = arrays(
    np.float64,
    st.tuples(st.integers(2, 6), st.integers(2, 9)),
    elements=st.floats(-1e30, 1e30) | st.integers(0, 5000).map(float),
)


@given(matrices, st.sampled_from(["csv", "tsv", "write.table", "title", "gzip"]), st.booleans())
def test_any_values_survive_exactly(read, values, saving, transposed):
    table = pd.DataFrame(values).add_prefix("ENSG0000000").add_prefix("GSM", axis=0)
    assert_holds(read(SAVINGS[saving](table.T if transposed else table)), table)


ids = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@given(matrices, st.lists(ids, min_size=6, max_size=6, unique=True))
def test_export_reads_back_the_same(read, tmp_path, values, samples):
    table = pd.DataFrame(values, index=[f"{name}_1" for name in samples[: len(values)]])
    table = table.add_prefix("ENSG0000000").rename_axis("sample")
    table.iloc[0, 0] = np.nan
    cohort = read(table.to_csv())
    export_cohort(cohort, tmp_path / "export.csv")
    again = read_cohort([Source.from_path(tmp_path / "export.csv")])
    assert again.samples == cohort.samples
    assert_holds(again, table.set_axis(cohort.samples))
    assert len(cohort.samples) == len(table)
