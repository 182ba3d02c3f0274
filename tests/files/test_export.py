import csv
import io

import pandas as pd
import pytest

from core.errors import InputError
from core.files import Source, csv_bytes, export_cohort, read_cohort, safe_file_name

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", " =1", "\t=1"]


def rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("dtype", [str, object, "category"])
def test_text_never_runs_as_a_formula(formula, dtype):
    table = pd.DataFrame({formula: [formula]}, pd.Index([formula], name="id"), dtype=dtype)
    assert rows(csv_bytes(table)) == [["id", f"'{formula}"], [f"'{formula}"] * 2]
    assert table.iloc[0, 0] == formula


def test_numbers_stay_numbers_and_text_opens_in_excel():
    content = csv_bytes(pd.DataFrame({"a": [-1.5], "b": ["-2e3"], "c": ["白血病"]}))
    assert content.startswith(b"\xef\xbb\xbf")
    assert rows(content)[1] == ["-1.5", "-2e3", "白血病"]


def test_export_guards_ids_and_reading_restores_them(read, tmp_path):
    cohort = read("sample,TP53,=A1\n@P1,-1.5,\nP2,2,3")
    export_cohort(cohort, path := tmp_path / "export.csv")
    assert rows(path.read_bytes())[:2] == [["sample", "TP53", "'=A1"], ["'@P1", "-1.5", ""]]
    assert read_cohort([Source.from_path(path)]).digest == cohort.digest
    with pytest.raises(InputError, match="Cannot write"):
        export_cohort(cohort, tmp_path / "absent" / "export.csv")


@pytest.mark.parametrize("text", ["../../x", "..", "a/b\\c", "NUL", "", "é" * 500, "-rf", "a\nb"])
def test_file_name_stays_in_its_folder(text, tmp_path):
    path = tmp_path / safe_file_name(text)
    path.touch()
    assert list(tmp_path.iterdir()) == [path]
    assert path.name[0].isalnum()
