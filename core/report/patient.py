"""One patient's report. Every list in it has a limit, so that it fits two pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from core import evidence
from core.assessment import Assessment, Neighbour
from core.charts.patient import patient_map
from core.charts.patient_survival import survival_chart
from core.charts.rules import strip_plot
from core.clinical_columns import clinical_columns
from core.explanation import explain
from core.filters import Filter, comparable_patients
from core.headline import headline, rules_verdict, share_text
from core.outcomes import Groups, caution, outcome_columns, summarise
from core.report.figures import svg
from core.report.page import render
from core.rules.rule import format_value
from core.study import Study
from core.survival import Endpoint, survival
from core.worklist import contradiction

_CLASSES, _NEIGHBOURS, _RECORD_COLUMNS = 4, 10, 5
_OUTCOME_ROWS, _OUTCOME_ROWS_BESIDE_CURVES, _OUTCOME_VALUES = 13, 4, 3
_GENES, _RULES = 5, 4


def patient_report(
    study: Study,
    assessment: Assessment,
    *,
    show_ids: bool = False,
    filters: Sequence[Filter] = (),
    count: int | None = None,
    outcomes: Sequence[str] | None = None,
    endpoint: Endpoint | None = None,
) -> str:
    """The HTML of a report on an assessment that `study` made.

    Unless `show_ids` is set, previous patients get letters that mean nothing outside this report,
    and their columns that could identify them are left out. `filters` and `count` choose the
    comparable patients, `outcomes` names the columns to summarise, and `endpoint` adds
    Kaplan–Meier curves.
    """
    neighbours = comparable_patients(study, assessment, filters, count)
    listed, rival = list(neighbours[:_NEIGHBOURS]), assessment.nearest_of_other_class
    if rival and rival.sample not in [*(one.sample for one in listed), *assessment.same_as]:
        listed.append(rival)
    disclosure = _Disclosure.of(study, listed, show_ids)
    summarised = outcome_columns(study) if outcomes is None else outcomes
    summarised = [name for name in summarised if name in disclosure.columns]
    recorded = list(dict.fromkeys([*summarised, *disclosure.columns]))[:_RECORD_COLUMNS]
    return render(
        "patient.html",
        study,
        _settings(study),
        patient=assessment,
        headline=headline(study, assessment),
        flags=_flags(assessment, show_ids),
        classes=evidence.class_rows(study, assessment, _CLASSES),
        synthetic=evidence.synthetic_sentence(assessment),
        probability_meaning=evidence.probability_meaning(assessment),
        similarity_meaning=evidence.SIMILARITY_MEANING,
        caution=caution(study, assessment),
        disclosure=disclosure,
        filters=[
            str(one) if one.column in disclosure.columns else f"{one.column} (values left out)"
            for one in filters
        ],
        n_similar=len(neighbours),
        n_listed=min(len(neighbours), _NEIGHBOURS),
        recorded=recorded,
        neighbours=[
            {
                "of": one,
                "name": disclosure.names[one.case],
                "is_rival": one not in neighbours[:_NEIGHBOURS],
                "similarity": evidence.similarity(one),
                "vote": share_text(round(one.vote_share, 6)),
                "record": [study.records.clinical[name][one.case] for name in recorded],
            }
            for one in listed
        ],
        **_outcomes(study, assessment, neighbours, summarised, endpoint, disclosure),
        likeness=_likeness(study, assessment, neighbours, disclosure) if neighbours else None,
        rules_verdict=rules_verdict(assessment),
        rules=_rules(study, assessment),
        checks=evidence.input_checks(study, assessment),
    )


@dataclass(frozen=True)
class _Disclosure:
    """What the report may say of previous patients: a name by case, and which columns."""

    show_ids: bool
    names: dict[int, str]
    columns: list[str]
    withheld: list[str]

    @classmethod
    def of(cls, study: Study, listed: Sequence[Neighbour], show_ids: bool) -> "_Disclosure":
        columns = clinical_columns(study)
        withheld = [name for name, one in columns.items() if one.identifies and not show_ids]
        names = {
            one.case: one.sample if show_ids else f"Case {letter}"
            for one, letter in zip(listed, ascii_uppercase, strict=False)
        }
        return cls(show_ids, names, [name for name in columns if name not in withheld], withheld)


def _flags(assessment: Assessment, show_ids: bool) -> list[str]:
    """The notes. Those that name a previous patient become one that names nobody."""
    twins = assessment.same_as
    notes = [note for note in assessment.notes if not any(f" {t} (" in note for t in twins)]
    if twins:
        who = f"previous patient {', '.join(twins[:3])}" if show_ids else "a previous patient"
        notes.insert(
            0,
            f"This is the same sample as {who}, who takes no part in the vote. "
            "The answer is still not an independent test.",
        )
    return list(filter(None, [*notes, contradiction(assessment)]))


def _settings(study: Study) -> dict[str, object]:
    own, retriever = study.settings, study.retriever()
    genetic = f" ({own.population} × {own.generations}, seed {own.ga_seed})"
    return {
        "trees": own.n_trees,
        "class axes": "on" if own.class_axes else "off",
        "kernel": own.kernel,
        "d": retriever.d,
        "k": retriever.k,
        "vote": own.vote,
        "weights": own.weighting + genetic * (own.weighting == "genetic"),
        "SMOTE": f"{retriever.smote}%",
    }


def _outcomes(
    study: Study,
    assessment: Assessment,
    neighbours: Sequence[Neighbour],
    names: Sequence[str],
    endpoint: Endpoint | None,
    disclosure: _Disclosure,
) -> dict[str, Any]:
    content: dict[str, Any] = {"outcomes": [], "n_more_outcomes": 0, "survival": None}
    if not neighbours:
        return content
    groups, rows = Groups.of(study, assessment, neighbours), 0
    room = _OUTCOME_ROWS_BESIDE_CURVES if endpoint else _OUTCOME_ROWS
    for name in names[:room]:
        outcome = summarise(clinical_columns(study)[name], groups, _OUTCOME_VALUES)
        if (rows := rows + len(outcome.rows)) > room:
            break
        content["outcomes"].append(outcome)
    content["n_more_outcomes"] = len(names) - len(content["outcomes"])
    if endpoint and endpoint.status not in disclosure.withheld:
        result = survival(study, groups, endpoint)
        content["survival"] = result
        content["curves"] = svg(survival_chart(result), result.sentence, 330, 150)
    return content


def _likeness(
    study: Study, assessment: Assessment, neighbours: Sequence[Neighbour], disclosure: _Disclosure
) -> dict[str, Any]:
    explanation = explain(study, assessment, neighbours[0].case)
    together, apart = (
        [
            (
                study.cohort.gene_title(explanation.genes[place]),
                explanation.patient[place],
                explanation.case[place],
            )
            for place in places
        ]
        for places in evidence.telling_genes(assessment, explanation, _GENES)
    )
    figure = patient_map(study, assessment, neighbours)
    return {
        "name": disclosure.names[neighbours[0].case],
        "genes": {"Bring them together": together, "Set them apart": apart},
        "map": svg(figure, "The patient among the previous patients", 340, 225),
    }


def _rules(study: Study, assessment: Assessment) -> list[dict[str, Any]]:
    fired = evidence.telling_rules(assessment)
    return [
        {
            "of": one,
            "value": format_value(one.value),
            "plot": svg(
                strip_plot(study, one.rule, patient_value=one.value), one.sentence, 340, 135
            ),
        }
        for one in fired[:_RULES]
    ]
