"""Revise and retain: changes to a study's cases, and the explicit refit that learns from them."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from core.assessment import Assessment
from core.cases import Change, Correction, Edits
from core.cohort import Cohort
from core.errors import InputError
from core.intake import new_study
from core.study import Study


def retain(
    study: Study, patient: Assessment, label: str, clinical: dict[str, str], sample: str = ""
) -> Study:
    """Add a patient, with their confirmed class, as a case that can be retrieved at once."""
    sample = sample.strip() or patient.sample
    if not patient.is_readable:
        raise InputError(f"{sample} cannot be retained. {patient.reasons[0]}")
    if patient.same_as:
        raise InputError(
            f"{sample} is already among the cases, as {patient.same_as[0]}. Correct that case."
        )
    if sample in study.records.samples:
        raise InputError(f"There is already a case called {sample}. Give this one another ID.")
    label = _spelled_as_in(study, label)
    case = replace(
        study.cohort,
        values=patient.values[None],
        samples=(sample,),
        labels=(label,),
        clinical={name: (value,) for name, value in (patient.clinical | clinical).items()},
        notes=(),
    )
    earlier = study.edits.retained
    edits = replace(study.edits, retained=_joined(earlier, case) if earlier else case)
    return _without_test_sample(_recorded(study, edits, "retained", sample), patient.sample)


def correct(study: Study, sample: str, label: str, clinical: dict[str, str]) -> Study:
    """Change a case's class or record. Retrieval shows it at once, and a refit learns from it."""
    case, label = _position(study, sample), _spelled_as_in(study, label)
    record = study.records.record(case)
    changed = {name: value for name, value in clinical.items() if value != record.get(name, "")}
    fields = ["class"] * (label != study.records.labels[case]) + list(changed)
    if not fields:
        return study
    earlier = study.edits.corrections.get(sample, Correction(label, {}))
    corrections = study.edits.corrections | {sample: Correction(label, earlier.clinical | changed)}
    edits = replace(study.edits, corrections=corrections)
    return _recorded(study, edits, "corrected", sample, ", ".join(fields))


def remove(study: Study, sample: str) -> Study:
    """Take a case out. If the models were fitted on it they hold its values too, so they go."""
    case, edits = _position(study, sample), study.edits
    corrections = {name: one for name, one in edits.corrections.items() if name != sample}
    edits = replace(edits, corrections=corrections)
    if edits.retained and case >= study.records.n_fitted:
        rest = [row for row, name in enumerate(edits.retained.samples) if name != sample]
        edits = replace(edits, retained=edits.retained.take(rest) if rest else None)
    else:
        study = _on_cohort(study, study.cohort.take(np.delete(range(study.records.n_fitted), case)))
    return _recorded(study, edits, "removed", sample)


def needs_refit(study: Study) -> bool:
    return study.records.labels != study.cohort.labels


def refit(study: Study) -> Study:
    """A study of all the cases as they now stand, to be fitted afresh."""
    retained, records = study.edits.retained, study.records
    everyone = _joined(study.cohort, retained) if retained else study.cohort
    cohort = replace(everyone, labels=records.labels, clinical=records.clinical)
    edits, size = Edits(history=study.edits.history), f"{len(cohort.samples):,} cases"
    return _recorded(_on_cohort(study, cohort), edits, "refitted", "", size)


def without_patient(study: Study, sample: str) -> tuple[Study, Cohort]:
    """A study that has seen neither this case nor its group, and the case as a new patient."""
    everyone, case = refit(study), _position(study, sample)
    groups = everyone.grouping().groups
    others = everyone.cohort.take(np.flatnonzero(groups != groups[case]))
    return replace(new_study(others, study.settings), name=study.name), everyone.cohort.take([case])


def _on_cohort(study: Study, cohort: Cohort) -> Study:
    fresh = new_study(replace(cohort, notes=()), study.settings)
    return replace(study, cohort=fresh.cohort, memo=fresh.memo)


def _without_test_sample(study: Study, sample: str) -> Study:
    """A held-out or unlabelled sample that becomes a case is no longer either."""

    def without(cohort: Cohort | None) -> Cohort | None:
        rows = [row for row, name in enumerate(cohort.samples if cohort else ()) if name != sample]
        return cohort.take(rows) if cohort and rows else None

    return replace(study, test=without(study.test), unlabelled=without(study.unlabelled))


def _recorded(study: Study, edits: Edits, action: str, sample: str, detail: str = "") -> Study:
    change = Change(datetime.now(UTC).isoformat(timespec="seconds"), action, sample, detail)
    return replace(study, edits=replace(edits, history=(*edits.history, change)))


def _position(study: Study, sample: str) -> int:
    if sample not in study.records.samples:
        raise InputError(f"There is no case called {sample}. It may have been removed.")
    return study.records.samples.index(sample)


def _spelled_as_in(study: Study, label: str) -> str:
    if not (label := " ".join(label.split())):
        raise InputError("A case needs a class. Choose one, or type a new one.")
    known = {name.casefold(): name for name in study.records.classes}
    return label if label in study.records.classes else known.get(label.casefold(), label)


def _joined(first: Cohort, second: Cohort) -> Cohort:
    def column(cohort: Cohort, name: str) -> tuple[str, ...]:
        return cohort.clinical.get(name, ("",) * len(cohort.samples))

    return replace(
        first,
        values=np.vstack([first.values, second.values]),
        samples=first.samples + second.samples,
        labels=first.labels + second.labels,
        clinical={
            name: column(first, name) + column(second, name)
            for name in first.clinical | second.clinical
        },
    )
