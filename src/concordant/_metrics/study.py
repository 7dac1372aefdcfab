"""An outcome with all its options, ready to score any prediction."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from .._censoring import CensoringModel, Observation, censoring_columns, check_censoring_options
from .._input import Call, Rows, read_subjects
from .._input.matrices import keyed
from .._input.subjects import Groups
from .._results import describe_size
from .._sample import Sample
from .._types import Column


@dataclass(frozen=True, eq=False)
class Study:
    sample: Sample
    censoring: CensoringModel
    groups: Groups | None = None

    @cached_property
    def observation(self) -> Observation:
        return self.censoring.observe(self.sample)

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
        return self.sample.notes + self.censoring.notes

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
