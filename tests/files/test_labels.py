import pytest

from core.errors import AmbiguousInputError, InputError
from core.files import Source, read_patients

MATRIX = "gene,P1,P2,P3,P4\nTP53,1,2,3,4\nMYC,5,6,7,8"


@pytest.mark.parametrize(
    "labels",
    [
        "P4,B\nP3,B\nP2,A\nP1,A",
        "P9,B\nP4,B\nP3,B\nP2,A\nP1,A",
        "B\tP4\nB\tP3\nA\tP2\nA\tP1",
        "P1 A\nP2 A\nP3 B\nP4 B",
        "sample,P4,P3,P2,P1\nclass,B,B,A,A",
        "Probe,Gruppe\np1,A\np2, A \np3,B\np4,B.",
        "id,class\nP1,A\nP1,A\nP2,A\nP3,B\nP4,B",
        "id,class,notes\nP1,A\nP2,A,late\nP3,B\nP4,B",
        '"x"\n"P1" "A"\n"P2" "A"\n"P3" "B"\n"P4" "B"',
        "4 2 1\n# A B\n1 1 2 2",
        "4\t2\t1\t\n#\tA\tB\t\n0\t0\t1\t1",
        "4 2 1\n# B A\nA A B B",
    ],
)
def test_label_files_of_many_shapes_agree(labels, read):
    assert read(MATRIX, labels).labels == ("A", "A", "B", "B")


@pytest.mark.parametrize(
    ("sample", "listed"),
    [
        ("TCGA.02.0001", "TCGA-02-0001"),
        ("X01005", "01005"),
        ("01005", "1005"),
        ("bams/S_7.sorted.bam", "S_7"),
        ("TCGA-02-0001-01A-11R", "TCGA-02-0001-01"),
        ("TCGA-02-0001-01", "TCGA-02-0001"),
    ],
)
def test_respelled_sample_ids_join(sample, listed, read):
    assert read(f"gene,{sample}\nTP53,1\nMYC,2", f"sample,class\n{listed},A").labels == ("A",)


def test_ids_that_match_two_ways_do_not_join(read):
    cohort = read("gene,a.1,b\nTP53,1,2", "sample,class\na-1,A\na 1,B\nb,B")
    assert cohort.labels == ("", "B")


def test_numbered_samples_join_on_ids_and_not_on_row_numbers_or_ages(read):
    labels = ",age,patient,class\n1,3,2,B\n2,1,3,C\n3,2,1,A"
    assert read("gene,1,2,3\nTP53,7,8,9", labels).labels == ("A", "B", "C")


def test_case_variants_merge_and_blanks_are_unlabelled(read):
    cells = ["Tumor", "tumor ", "Tumor", "NA", "", "n/a"]
    text = "sample,class,TP53\n" + "".join(f"P{i},{c},1\n" for i, c in enumerate(cells))
    cohort = read(text)
    assert cohort.labels == ("Tumor", "Tumor", "Tumor", "", "", "n/a")
    assert any("Too small" in note and "'n/a'" in note for note in cohort.notes)
    assert read(text, missing_labels="n/a").classes == ("NA", "Tumor")


def test_minus_is_a_class_only_beside_a_plus(read):
    assert read(MATRIX, "P1,+\nP2,-\nP3,+\nP4,-").classes == ("+", "-")
    assert read(MATRIX, "P1,A\nP2,-\nP3,B\nP4,-").classes == ("A", "B")


def test_several_candidates_are_named_and_none_is_guessed(read):
    labels = "sample,relapse,subtype\nP1,y,A\nP2,n,A\nP3,y,B\nP4,n,B"
    cohort = read(MATRIX, labels)
    assert cohort.classes == ()
    assert "'relapse', 'subtype'" in " ".join(cohort.notes)
    assert read(MATRIX, labels, label_column="Relapse").labels == ("y", "n", "y", "n")
    with pytest.raises(AmbiguousInputError, match="no column 'relaps'"):
        read(MATRIX, labels, label_column="relaps")


def test_tables_for_separate_batches_add_up(read):
    batches = "sample,class\nP1,A\nP2,B", "sample,Class\nP3,B\nP4,A"
    assert read(MATRIX, *batches).labels == ("A", "B", "B", "A")


def test_numeric_cls_is_asked_only_when_its_conventions_disagree(read):
    cls = "4 2 1\n# A B\n1 1 0 0"
    with pytest.raises(AmbiguousInputError, match="--cls-convention"):
        read(MATRIX, cls)
    assert read(MATRIX, cls, cls_convention="index").labels == ("B", "B", "A", "A")
    assert read(MATRIX, cls, cls_convention="appearance").labels == ("A", "A", "B", "B")


def test_names_that_group_otherwise_stop_a_cls(read):
    with pytest.raises(AmbiguousInputError, match="another order"):
        read("gene,T1,T2,T3,N1,N2\nTP53,1,2,3,4,5", "5 2 1\n# healthy ill\n0 0 1 1 1")


def test_bare_list_of_labels_needs_confirming(read):
    with pytest.raises(AmbiguousInputError, match="--label-order"):
        read(MATRIX, "class\nA\nA\nB\nB")
    assert read(MATRIX, "A\nA\nB\nB", label_order="position").labels == ("A", "A", "B", "B")


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("sample,class\nP1,A\nP2,B\nP1,B", "'P1' is repeated, in lines 2 and 4"),
        ("sample,class\nQ1,A\nQ2,B", "'P1'.*'Q1'"),
        ("3 2 1\n# A B\n0 0 1", "3 labels but there are 4 samples"),
        ("4 2 1\n# A B\n0 0 1", "promises 4 samples"),
        ("#numeric\n#dose\n1 2 3 4", "continuous"),
    ],
)
def test_unusable_labels_are_refused(labels, cause, read):
    with pytest.raises(InputError, match=f"labels.csv.*{cause}"):
        read(MATRIX, labels)


def test_patients_labels_are_spelled_as_the_cohort_spells_them(read):
    cohort = read("sample,dx,TP53\nP1,Tumor,1\nP2,Normal,2", label_column="dx")
    new = Source("new.csv", b"sample,DX,TP53\nQ1,TUMOR,1\nQ2,normal,2\nQ3,Other,3")
    assert read_patients([new], cohort).labels == ("Tumor", "Normal", "Other")
