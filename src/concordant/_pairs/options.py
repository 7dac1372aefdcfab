"""The options of a concordance that are not columns, and which of them go together."""

from dataclasses import dataclass
from typing import Any, Literal

from .._input import choice, show_time, time_point
from .._kaplan_meier import KaplanMeier, check_censoring_curve

Weighting = Literal["harrell", "uno", "peto", "logrank"]

_NAMES = {
    "harrell": "Harrell's C",
    "uno": "Uno's C",
    "peto": "Peto-weighted C",
    "logrank": "Log-rank-weighted C",
}


@dataclass(frozen=True)
class Options:
    weighting: Weighting = "harrell"
    tau: Any = None
    censoring_curve: KaplanMeier | None = None
    cause: Any = None
    timefix: bool = False
    has_entry: bool = False

    def __post_init__(self) -> None:
        choice(self.weighting, "weighting", _NAMES)
        if self.tau is not None:
            time_point(self.tau, "tau")
        weighting = f"weighting={self.weighting!r}"
        if self.censoring_curve is not None:
            check_censoring_curve(self.censoring_curve)
            if self.weighting not in ("uno", "peto"):
                raise ValueError(f'{weighting} uses no censoring_curve: pass weighting="uno"')
        if self.cause is not None and self.weighting not in ("harrell", "uno"):
            raise ValueError(f'{weighting} is not defined with cause: use "harrell" or "uno"')
        if not self.has_entry:
            return
        if self.cause is not None:
            raise ValueError(
                "cause is not defined with entry: list the other causes in censor_codes instead, "
                "or score only those followed from the start"
            )
        if self.weighting == "uno" or self.censoring_curve is not None:
            name = weighting if self.weighting == "uno" else "censoring_curve"
            raise ValueError(f"{name} is not defined with entry: leave one of them out")

    @property
    def title(self) -> str:
        name = _NAMES[self.weighting]
        if self.cause is not None:
            name = (
                f"Wolbers' C{' (Uno weights)' * (self.weighting == 'uno')} for cause {self.cause}"
            )
        if self.tau is not None:
            name += f" up to {show_time(time_point(self.tau, 'tau')[()])}"
        return name
