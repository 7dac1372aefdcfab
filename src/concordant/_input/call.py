"""A public function's arguments, as its caller typed them."""

import difflib
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, NamedTuple

from .._types import Column, Columns, Frame
from .libraries import library_of
from .options import DEFAULTS, NoOptions
from .sources import read_source

if TYPE_CHECKING:
    from .._sample import Sample

_OWN_NAMES = {name: name for name in ("time", "event", "risk", "survival", "weights")}
_COLUMN_OPTIONS = (
    "weights",
    "counts",
    "entry",
    "censoring_covariates",
    "censoring_strata",
    "strata",
    "cluster",
)


class CountedRows:
    """The base of a table whose column "count" says how many rows each of its own stands for."""


class Caller(NamedTuple):
    """An `Outcome`, a scorer or a metric that calls a public function for a user. It is passed in
    the place of `time`."""

    keywords: Collection[str]
    """The keywords that the caller's user can pass."""
    time: Column = None
    prepared: "Sample | None" = None
    """The outcome, if that has been read already."""
    settings: Mapping[str, object] = {}
    """Options that were fixed beforehand."""
    names: Mapping[str, str] | None = None
    """How its user spells the arguments."""


class Call:
    """Errors speak of this function's arguments alone, so that their advice works in it."""

    def __init__(
        self,
        keywords: type,
        given: Mapping[str, object],
        time: Column = None,
        event: Column = None,
        risk: Columns = None,
        survival: Columns = None,
        *,
        other_columns: Mapping[str, Columns] | None = None,
        names: Mapping[str, str] | None = None,
    ) -> None:
        """`keywords` is the function's class in options.py. One that spells an argument in its
        own way, as the drop-ins do, gives that spelling in `names`."""
        self.keywords: Collection[str] = keywords.__annotations__
        self.prepared: Sample | None = None
        self.options = DEFAULTS
        if type(time) is Caller:
            self.keywords, time, self.prepared, settings, names = time
            self.options = {**DEFAULTS, **settings}  # type: ignore[typeddict-item]
        self.time = time
        self.event = event
        self.risk = risk
        self.survival = survival
        self.given = given
        self.names = _OWN_NAMES if names is None else {**_OWN_NAMES, **names}
        self.reads_source = False
        if not given:
            return
        for keyword in given:
            if keyword not in self.keywords:
                raise self._unexpected(keyword)
        if isinstance(data := given.get("data"), CountedRows) and self.takes("counts"):
            self.given = given = _with_own_counts(given, data)
        self.options = {**self.options, **given}  # type: ignore[typeddict-item]  # Checked just above.
        if (data := self.options["data"]) is not None and library_of(data).is_query(data):
            columns = {"time": time, "event": event, "risk": risk, "survival": survival}
            columns |= {keyword: given.get(keyword) for keyword in _COLUMN_OPTIONS}
            self.options["data"] = read_source(data, columns | dict(other_columns or {}))
            self.reads_source = True

    def takes(self, keyword: str) -> bool:
        return keyword in self.keywords

    def prediction(self) -> tuple[str, Columns, bool]:
        """The argument's name, the prediction, and whether it is higher for an earlier event."""
        if (self.risk is None) == (self.survival is None):
            raise TypeError(
                "pass exactly one of risk= (higher means an earlier event) and survival= (higher "
                "means a later one)"
            )
        if self.survival is None:
            return self.names["risk"], self.risk, True
        return self.names["survival"], self.survival, False

    def _unexpected(self, keyword: str) -> TypeError:
        close = difflib.get_close_matches(keyword, self.keywords, 1, cutoff=0.75)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        return TypeError(f"got an unexpected keyword argument {keyword!r}{hint}")


def _with_own_counts(given: Mapping[str, object], table: Frame) -> Mapping[str, object]:
    weights = given.get("weights")
    if weights is table["count"] or (isinstance(weights, str) and weights == "count"):
        raise ValueError("data brings its own counts, which are not weights: leave weights out")
    return given if given.get("counts") is not None else {**given, "counts": "count"}


NO_CALL = Call(NoOptions, {})
