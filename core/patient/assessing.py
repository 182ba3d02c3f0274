"""Assessing new patients, each on its own, and knowing when not to answer."""

from dataclasses import replace

import numpy as np

from core.alignment import align, unlike_ids
from core.cohort import Cohort
from core.folds import SMALLEST_SCORED_CLASS
from core.matching import match_genes
from core.parallel import single_threaded_blas
from core.patient.assessment import Assessment, FiredRule, Neighbour
from core.patient.screening import COMPARABLE_FLOOR, Screener
from core.progress import Progress, part_of, silent
from core.retrieval.neighbours import nearest, weighted_distances
from core.retrieval.retriever import Poll
from core.rules.rule import NOT_FIRED
from core.rules.vote import rule_shares
from core.study import Study
from core.validation.calibration import SURE_ENOUGH

_CASES_FOR_PERCENTILES = 300


def assess(study: Study, patients: Cohort, progress: Progress = silent) -> list[Assessment]:
    """One assessment per sample, in order, the same alone as in any batch or gene order."""
    assessor = _Assessor(study.fit(part_of(progress, 0, 0.5)), patients)
    assessments = []
    with single_threaded_blas():
        for row in range(len(patients.samples)):
            progress(0.5 + row / len(patients.samples) / 2, "Assessing patients")
            assessments.append(assessor.assess(row))
    return assessments


def neighbours_among(
    study: Study, assessment: Assessment, allowed: np.ndarray, count: int
) -> tuple[Neighbour, ...]:
    """The nearest of the allowed cases. Each keeps its rank among all, and its vote."""
    order = nearest(assessment.distances, len(assessment.distances))
    ranks = np.flatnonzero(allowed[order] & np.isfinite(assessment.distances[order]))[:count]
    votes = {neighbour.case: neighbour.vote_share for neighbour in assessment.neighbours}
    return tuple(
        Neighbour(
            case,
            rank + 1,
            study.records.samples[case],
            study.records.labels[case],
            float(assessment.distances[case]),
            float(assessment.similarities[case]),
            votes.get(case, 0.0),
        )
        for rank, case in zip(ranks.tolist(), order[ranks].tolist(), strict=True)
    )


class _Assessor:
    def __init__(self, study: Study, patients: Cohort) -> None:
        self.study, self.patients, self.records = study, patients, study.records
        self.space, self.retriever = study.space(), study.retriever()
        self.calibration, self.voters = study.calibration(), study.voters()
        self.too_small = study.grouping().too_small
        self.columns = match_genes(study.cohort, patients)
        self.screener = Screener(study)
        some = study.cases.coordinates[:: -(-len(self.records.samples) // _CASES_FOR_PERCENTILES)]
        between = weighted_distances(some, some, self.retriever.weights)
        self.own_distances = np.sort(between[np.triu_indices(len(some), 1)])

    def assess(self, row: int) -> Assessment:
        patients, screener = self.patients, self.screener
        values = self.space.preparation.normalise(align(patients.values[[row]], self.columns))[0]
        found = screener.genes_found(values)
        blank = Assessment(
            sample=patients.samples[row],
            known_label=patients.labels[row],
            clinical={name: column[row] for name, column in patients.clinical.items()},
            genes_found=found,
            genes_needed=len(screener.model_genes),
            values=values,
            is_readable=False,
            call=None,
            reasons=(screener.too_few_genes(found),),
        )
        if found > COMPARABLE_FLOOR * screener.gene_floor:
            return self._with_rules(self._with_retrieval(blank))
        if np.sum(self.columns >= 0) < COMPARABLE_FLOOR * len(patients.genes):
            return replace(blank, reasons=(*blank.reasons, unlike_ids(self.study.cohort, patients)))
        return blank

    def _with_retrieval(self, patient: Assessment) -> Assessment:
        records, retriever, embedding = self.records, self.retriever, self.space.embedding
        labels, classes = records.class_codes, records.classes
        screening = self.screener.screen(patient.values)
        same = screening.same_cases[: len(labels) - 1]
        profile = self.space.preparation.for_retrieval(patient.values[None], embedding.genes)
        coordinates = embedding.transform(profile)
        distances = retriever.distances(coordinates, self.study.cases.coordinates)
        shown = distances[0, : len(labels)].copy()
        distances[0, same] = np.inf
        shown[[case for case in same if records.samples[case] != patient.sample]] = np.inf
        poll = retriever.count(distances, labels, len(classes))
        voters, say = (one[0] for one in retriever.ballots(distances, labels))
        winner = int(poll.winners[0])
        probabilities = self.calibration.probabilities(poll) if self.calibration else poll.shares
        reasons = screening.faults or (*screening.doubts, *self._doubts(poll, screening.doubts))
        patient = replace(
            patient,
            is_readable=not screening.faults,
            call=None if reasons else classes[winner],
            reasons=reasons,
            notes=tuple(
                f"This is the same sample as previous patient {records.samples[case]} "
                f"({records.labels[case]}), who takes no part in the vote. "
                "The answer is still not an independent test."
                for case in same
            ),
            retrieval_class=classes[winner],
            probabilities=dict(zip(classes, probabilities[0].tolist(), strict=True)),
            vote_shares=dict(zip(classes, poll.shares[0].round(6).tolist(), strict=True)),
            synthetic_share=float(say[voters >= len(labels)].sum()),
            same_as=tuple(records.samples[case] for case in same),
            profile=profile[0],
            coordinates=coordinates[0],
            distances=shown,
            similarities=100
            - 100 * self.own_distances.searchsorted(shown) / len(self.own_distances),
        )
        count = retriever.k + int(np.isfinite(shown[same]).sum())
        votes = dict(zip(voters.tolist(), say.tolist(), strict=True))
        closest = neighbours_among(self.study, patient, labels >= 0, count)
        patient = replace(
            patient,
            neighbours=tuple(replace(n, vote_share=votes.get(n.case, 0.0)) for n in closest),
        )
        others = neighbours_among(self.study, patient, labels != winner, 1)
        return replace(patient, nearest_of_other_class=others[0] if others else None)

    def _doubts(self, poll: Poll, earlier: tuple[str, ...]) -> list[str]:
        calibration, winner = self.calibration, int(poll.winners[0])
        name = self.records.classes[winner]
        if calibration is None:
            untested = (
                "The cohort is too small to test the model on unseen patients: that takes two "
                f"classes of {SMALLEST_SCORED_CLASS} different patients or more."
            )
            return [untested]
        if not calibration.has_signal:
            no_signal = (
                "The model is not clearly better than chance on its own cohort: balanced accuracy "
                f"{calibration.balanced_accuracy:.0%} on unseen patients, where guessing gives "
                f"{calibration.chance:.0%}."
            )
            return [no_signal]
        doubts = []
        if name in self.too_small or name not in self.study.cohort.classes:
            doubts.append(f"The neighbours point to {name}, which has too few cases to validate.")
        if calibration.is_far(poll)[0] and not earlier:
            doubts.append(
                "No previous patient is comparable: even the closest are further away than they "
                "were for 95% of held-out patients. This may be a class the cohort does not have."
            )
        if calibration.is_split(poll)[0]:
            probability = np.floor(100 * calibration.probabilities(poll)[0, winner])
            doubts.append(
                f"The evidence is split: the neighbours lean to {name}, with a probability of "
                f"{probability:.0f}%, and a call takes {SURE_ENOUGH:.0%}."
            )
        return doubts

    def _with_rules(self, patient: Assessment) -> Assessment:
        cohort, fired = self.study.cohort, []
        for rule in self.voters:
            interval = int(rule.intervals(patient.values[[rule.gene]])[0])
            if interval != NOT_FIRED:
                value = float(patient.values[rule.gene])
                conclusion = rule.conclusion(interval, cohort.classes)
                sentence = rule.sentence(interval, cohort.gene_name(rule.gene), cohort.classes)
                fired.append(
                    FiredRule(rule, value, interval, conclusion, sentence, rule.is_uncertain(value))
                )
        if not fired:
            return patient
        shares = rule_shares(self.voters, patient.values[None], len(cohort.classes))[0]
        patient = replace(
            patient,
            fired_rules=tuple(fired),
            rules_class=cohort.classes[shares.argmax()],
            rule_shares=dict(zip(cohort.classes, shares.tolist(), strict=True)),
        )
        disagreement = (
            f"The rules and the neighbours disagree: the rules favour {patient.rules_class}, "
            f"and the neighbours {patient.retrieval_class}."
        )
        notes = (*patient.notes, disagreement) if patient.rules_disagree else patient.notes
        return replace(patient, notes=notes)
