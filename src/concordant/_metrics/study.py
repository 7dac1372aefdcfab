"""An outcome with all its options, ready to score any prediction."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._censoring import CensoringModel, Observation, censoring_columns, check_censoring_options
from .._input import Call, Rows, read_subjects
from .._input.matrices import keyed
from .._input.rows import describe_rows
from .._input.subjects import Groups
from .._results import describe_size
from .._sample import Sample
from .._types import Array, Column


@dataclass(frozen=True, eq=False)
class Study:
    sample: Sample
    censoring: CensoringModel
    groups: Groups | None = None
    column_notes: tuple[str, ...] = ()

    @cached_property
    def observation(self) -> Observation:
        return self.censoring.observe(self.sample)

    def noting(self, column_notes: tuple[str, ...]) -> "Study":
        return replace(self, column_notes=column_notes) if column_notes else self

    def resampled(self, sample: Sample) -> "Study":
        return replace(self, sample=sample)

    @property
    def options_given(self) -> set[str]:
        sample = self.sample
        present = {
            "weights": sample.weights is not None,
            "strata": sample.stratum_labels is not None,
            "entry": sample.has_entry,
            "cause": sample.cause is not None,
            self.censoring.keyword or "": self.censoring.keyword is not None,
        }
        return {name for name, is_given in present.items() if is_given}

    @property
    def notes(self) -> tuple[str, ...]:
        return self.sample.notes + self.censoring.notes + self.column_notes

    def describe(self, *details: str) -> str:
        sample, labels = self.sample, self.sample.stratum_labels
        return describe_size(
            sample.n,
            sample.rows.n_dropped,
            *details,
            n_clusters=sample.n_clusters,
            n_strata=None if labels is None else len(labels),
        )


def read_study(
    call: Call, scores: Mapping[str, Column], prepared: Study | None = None
) -> tuple[Study, Rows]:
    """The call's outcome, unless one is `prepared`, and the scores for its rows."""
    if prepared is not None:
        return prepared, prepared.sample.rows.with_scores(scores, call)
    check_censoring_options(call)
    covariates = censoring_columns(call)
    subjects = read_subjects(call, scores, keyed(covariates, "censoring_covariates"))
    censoring = CensoringModel.of(call, covariates, subjects.rows)
    return Study(Sample.of(subjects, call), censoring, subjects.groups), subjects.rows


def refuse_changing_score(sample: Sample, score: Array, name: str) -> None:
    """At a horizon a case has the score of its last row and a control that of a later one, so a
    score that merely drifts with time would tell them apart."""
    if not sample.has_entry or sample.n_clusters is None or not sample.successions.size:
        return
    later_rows = sample.successions["later"]
    earlier, later = score[sample.successions["earlier"]], score[later_rows]
    changes = earlier != later
    if score.dtype.kind == "f" and score.itemsize > 2:
        # A matrix product can round one subject's equal rows differently.
        rounding = 64 * float(np.finfo(score.dtype).eps)
        size = np.abs(later[np.isfinite(later)]).mean() if np.isfinite(later).any() else 0
        changes &= ~np.isclose(earlier, later, rounding, rounding * size)
    if changes.any():
        faulty = np.zeros(sample.n, bool)
        faulty[later_rows[changes]] = True
        raise ValueError(
            f"{name} changes between one subject's start-stop rows, in "
            f"{describe_rows(faulty, sample.rows.kept)}, so it is no prediction for a horizon: "
            "score each landmark's rows as a stratum, as docs/options.md shows under "
            '"Scores that change over time", or use concordance'
        )


def read_study_at_horizon(
    call: Call, scores: Mapping[str, Column], prepared: Study | None = None
) -> tuple[Study, Rows]:
    study, rows = read_study(call, scores, prepared)
    for name in scores:
        refuse_changing_score(study.sample, rows.columns[name], name)
    return study, rows
