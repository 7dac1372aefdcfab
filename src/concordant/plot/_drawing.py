"""What all pictures share."""

from collections.abc import Mapping
from typing import TypeAlias, TypeVar

import numpy as np

from .._extras import require
from .._input import with_unit
from .._pooling import PooledEstimates
from .._results import Comparison, Estimates
from .._types import Array, Flags, Floats, Foreign, Label

Axes: TypeAlias = Foreign
_Result = TypeVar("_Result")

REFERENCE = {"color": "0.6", "linestyle": "-", "linewidth": 0.8}
_DASHES = ("-", "--", "-.", ":", (0, (8, 2)), (0, (4, 1, 1, 1, 1, 1)))
_MARKERS = "os^Dv<"
_MOST_LINES = 100
_CELLS = 1000  # Across a picture; finer than the eye can tell.


def pyplot() -> Foreign:
    return require("matplotlib.pyplot", "plot", "matplotlib")


def axes(ax: Axes) -> Axes:
    if ax is None:
        return pyplot().subplots(layout="constrained")[1]
    if not hasattr(ax, "fill_between"):
        raise TypeError(f"ax must be one matplotlib Axes; got {type(ax).__name__}")
    return ax


def expect(given: object, kind: type, name: str, source: str) -> None:
    if not isinstance(given, kind):
        raise TypeError(f"{name} must come from {source}; got {type(given).__name__}")


def labelled(
    given: Foreign, kind: type[_Result], name: str, source: str, pooled: bool = False
) -> dict[Label, _Result]:
    """One result under the label None, or those of a mapping or a comparison under their own."""
    given = given.estimates if isinstance(given, Comparison) else given
    results: dict[Label, _Result]
    results = dict(given) if isinstance(given, Mapping) else {None: given}
    if len(results) > _MOST_LINES:
        raise ValueError(f"a picture takes at most {_MOST_LINES} results; got {len(results):,}")
    if not results:
        raise ValueError(f"{name} is empty")
    for each in results.values():
        if not (pooled and isinstance(each, PooledEstimates) and "at" in each._keys()):
            expect(each, kind, name, f"{source}, or be a dict of such results")
    return results


def time_axis(time: Array) -> tuple[Floats, str]:
    x, unit = with_unit(time)
    return x, f"time ({unit})" if unit else "time"


def visible(*columns: Floats) -> Flags | slice:
    """Of a long curve, the points on either side of each move to another cell of the picture."""
    moves = np.zeros(max(len(columns[0]) - 1, 0), bool)
    if len(moves) < 2 * _CELLS:
        return np.s_[:]
    for values in columns:
        finite = values[np.isfinite(values)]
        span = np.ptp(finite) if finite.size else 0
        cells = np.nan_to_num(np.floor(values * (_CELLS / (span or 1))))
        moves |= cells[1:] != cells[:-1]
    return np.asarray(np.append(True, moves) | np.append(moves, True))


def draw_line(ax: Axes, x: Array, y: Array, label: object, **style: object) -> Foreign:
    """Unless it is styled, each line on the axes has its own dashes, which print in grey too."""
    number = sum(hasattr(each, "dashes") for each in ax.get_lines()) % len(_DASHES)
    (line,) = ax.plot(x, y, **{"linestyle": _DASHES[number]} | style)
    if "linestyle" not in style:
        line.dashes, line.own_marker = _DASHES[number], _MARKERS[number]
    if label is not None:
        line.set_label(str(label))
        line.has_users_label = True
    return line


def draw_band(ax: Axes, line: Foreign, low: Floats, high: Floats, **style: object) -> None:
    """A band's edges have its line's dashes, so that overlapping bands can be told apart."""
    colour = line.get_color()
    style |= {"facecolor": (*to_rgb(colour), 0.1), "edgecolor": (*to_rgb(colour), 0.7)}
    ax.fill_between(line.get_xdata(), low, high, linestyle=[line.dashes], linewidth=0.5, **style)


def to_rgb(colour: object) -> Foreign:
    return require("matplotlib.colors", "plot", "matplotlib").to_rgb(colour)


def draw_over_time(
    ax: Axes, result: Estimates, label: object, confidence_level: float | None, **style: object
) -> None:
    order = np.argsort(result.at)
    x, unit = time_axis(result.at[order])
    line = draw_line(ax, x, result.estimate[order], label, **{"marker": "."} | style)
    if result.std_error is not None and confidence_level is not None:
        low, high = result.confidence_interval(confidence_level)
        draw_band(ax, line, low[order], high[order])
    ax.set_xlabel(unit)


def with_legend(ax: Axes, place: str = "best", **style: object) -> Axes:
    """Shows labels as typed: matplotlib would hide "_x" and read "$5 to $9" as a formula."""
    ours = [line for line in ax.get_lines() if hasattr(line, "has_users_label")]
    handles = ours + [each for each in ax.get_legend_handles_labels()[0] if each not in ours]
    if handles:
        legend = ax.legend(handles, ["label"] * len(handles), loc=place, **style)
        for text, handle in zip(legend.get_texts(), handles, strict=True):
            text.set(text=handle.get_label(), parse_math=handle not in ours)
    return ax
