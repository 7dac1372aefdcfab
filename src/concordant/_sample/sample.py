"""The outcome with its options, which every statistic starts from."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from typing import NamedTuple

from .. import _core
from .._errors import UndefinedError
from .._input import Rows
from .._input.labels import python_labels
from .._results import SampleInfo
from .._types import Codes, Flags, Floats, Value
from .axis import Axis
from .censoring import CensoringModel, describe_end
from .covariates import describe_failure


class Sample(NamedTuple):
    """The core owns the rows. The rest is what it takes to speak of them in the user's terms."""

    core: _core.Sample
    axis: Axis
    info: SampleInfo
    rows: Rows
    options: frozenset[str] = frozenset()
    """The keywords that shape it."""
    censoring: CensoringModel = CensoringModel()
    cause: Value = None

    def noting(self, *notes: str) -> "Sample":
        return self._replace(info=self.info.noting(*notes)) if notes else self

    def resampled(self, drawn: Codes) -> "Sample":
        """With each cluster, or each row if there are none, taken as often as it is drawn."""
        return self._replace(core=self.core.resampled(drawn))

    def recounted(self, counts: Floats) -> "Sample":
        """With each row standing for so many copies instead."""
        return self._replace(core=self.core.recounted(counts))

    def among(self, rows: Flags) -> "Sample":
        """With no weight on the other rows."""
        return self._replace(core=self.core.among(rows))

    def leaving_out(self, strata: Flags) -> "Sample":
        """In which these strata count for nothing."""
        return self._replace(core=self.core.leaving_out(strata)) if strata.any() else self

    def without_strata(self) -> "Sample":
        if self.info.strata is None:
            return self
        info, options = self.info._replace(strata=None), self.options - {"strata"}
        return self._replace(core=self.core.without_strata(), info=info, options=options)

    def with_own_censoring(self) -> "Sample":
        return self._replace(core=self.core.with_curve(None), censoring=CensoringModel())

    def detached(self) -> "Sample":
        """Sorted, and holding nothing that is the caller's."""
        self.core.release_columns()
        return self._replace(rows=self.rows.without_columns())

    def refuse_options(self, subject: str, takes: Set[str]) -> None:
        """For a prepared outcome, whose options the statistic's own keywords could not refuse."""
        if others := self.options - takes:
            raise ValueError(
                f"{subject} not defined with {min(others)}: prepare an Outcome without it"
            )

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Around a call of the core: puts into words why its statistic has no definition."""
        try:
            yield
        except _core.Undefined as fault:
            raise self.explain(fault) from None

    def explain(self, fault: _core.Undefined) -> UndefinedError:
        cause, time, stratum, columns = fault.args
        if cause == "emptied":
            return UndefinedError(self.describe_emptied(time, stratum))
        if cause == "past curve" and self.censoring.curve is not None:
            return UndefinedError(
                f"{describe_end(self.censoring.curve)}, so the event at {self.axis.show(time)} has "
                "no weight: pass a tau no later than that end, or leave censoring_curve out"
            )
        if cause == "tiny chance":
            return UndefinedError(
                f"the model of censoring gives the row followed until {self.axis.show(time)} a "
                "chance below 1e-20 of that: check censoring_covariates for outliers"
            )
        labels = [self.censoring.covariates[column] for column in columns]
        return UndefinedError(describe_failure(cause, labels, of_censoring=True))

    def describe_lost(self, time: float, group: int, horizon: str) -> str:
        assert self.censoring.strata is not None
        (label,) = python_labels(self.censoring.strata[group : group + 1])
        return (
            f"censoring stratum {label!r} is followed only until {self.axis.show(time)}, so no one "
            f"stands for it at {horizon}: merge it with another, or choose an earlier horizon"
        )

    def describe_emptied(self, time: float, stratum: int) -> str:
        return (
            f"everyone at risk{self.info.name_stratum(stratum)} has an event at "
            f"{self.axis.show(time)}, which sends survival to 0 before other rows enter: end "
            "follow-up before then, or start after it by dropping the rows that have ended and "
            "raising the others' entries"
        )
