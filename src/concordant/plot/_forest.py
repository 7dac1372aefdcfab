"""Forest plots."""

import math
from typing import NamedTuple

import numpy as np

from .._input.tables import column_names
from .._models.cox import CoxFit
from .._pooling import Pooled, PooledEstimates
from .._results import AnyEstimate, ByStratum, Comparison, Estimate, EstimateView, Table
from .._results.digits import decimals, describe_interval
from .._results.intervals import RATIO
from .._results.raw import EVENT_COUNTS, count_events
from .._types import Floats, Foreign, Frame
from ._drawing import REFERENCE, Axes, axes, pyplot

_MOST_ROWS = 100
_ROW_HEIGHT = 0.24  # In inches.


class _Rows(NamedTuple):
    table: Table
    """The columns before "estimate" are labels."""
    statistic: str = "estimate"
    overall: tuple[str, AnyEstimate] | None = None
    is_ratio: bool = False


def forest(table: Frame, *, reference: float | None = None, ax: Axes = None) -> Axes:
    """Estimates with their intervals, and beside each its numbers and events.

    Args:
        table: A pooled result, whose studies stand above its diamond and prediction interval; a
            `by_stratum`, with the overall result below; a Cox fit, drawn as hazard ratios; or any
            other result or its table, in which the columns before "estimate" label the rows.
        reference: Where to draw a vertical line. For ratios it is at 1 by default.

    Example:
        >>> cohort = cc.Scenario(beta=1).simulate(500, rng=0)
        >>> older = cohort.age > 60
        >>> result = cc.concordance("time", "event", risk="age", strata=older, data=cohort)
        >>> ax = cc.plot.forest(result.by_stratum, reference=0.5)
    """
    given, statistic, overall, is_ratio = _read(table)
    if (count := len(given["estimate"])) > _MOST_ROWS:
        raise ValueError(f"a forest plot takes at most {_MOST_ROWS} rows; got {count:,}")
    if ax is None:
        size = 7.5, 1.6 + _ROW_HEIGHT * (count + 2)
        ax = pyplot().subplots(figsize=size, layout="constrained")[1]
    ax, keys = axes(ax), list(given)[: list(given).index("estimate")]
    labels = [", ".join(each) for each in Table({key: given[key] for key in keys}).cells()]
    labels = labels or list(map(str, range(count)))
    numbers = np.column_stack(
        [given.get(k, np.full(count, np.nan)) for k in ("estimate", "low", "high")]
    )
    ax.plot(numbers[:, 0], range(count), "s", markersize=5, color="C0")
    if overall is not None:
        labels, numbers = _add_overall(ax, labels, numbers, *overall)
    if is_ratio:
        _use_log_axis(ax)
    _draw_intervals(ax, numbers, count, is_ratio)
    if reference is not None or is_ratio:
        reference = 1 if reference is None else reference
        ax.axvline(reference, **REFERENCE)
        left, right = ax.get_xlim()
        margin = 0.03 * (reference if is_ratio else right - left)
        ax.set_xlim(min(left, reference - margin), max(right, reference + margin))
    _write_beside(ax, numbers, _describe_events(given))
    ax.set_yticks(range(len(labels)), labels, parse_math=False)
    ax.set_ylabel(", ".join(key for key in keys if key != "result"), parse_math=False)
    ax.set_xlabel(statistic, parse_math=False)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    return ax


def _read(given: Foreign) -> _Rows:
    if isinstance(given, CoxFit):
        rows = given.table()
        ends = {end: rows[f"hazard_ratio_{end}"] for end in ("low", "high")}
        ratios = Table(covariate=rows["covariate"], estimate=rows["hazard_ratio"], **ends)
        return _Rows(ratios, "hazard ratio", is_ratio=True)
    if isinstance(given, Pooled | PooledEstimates) and np.size(given.estimate) == 1:
        parts = given.parts()
        for key in given._keys():
            del parts[key]
        shown = {name: each for name, each in parts.items() if name not in EVENT_COUNTS}
        return _of_statistic(Table(shown, **_sizes(given)), given, "pooled")
    if isinstance(given, ByStratum) and isinstance(whole := given._overall, EstimateView):
        rows = given.table()
        if np.size(whole.estimate) > 1:
            return _of_statistic(rows, whole)
        shown = {name: each for name, each in rows.items() if name not in ("at", *EVENT_COUNTS)}
        assert whole._raw.strata is not None
        events = count_events(whole._raw.strata).ravel()
        return _of_statistic(Table(shown, n_events=events), whole, "overall")
    has_rows = callable(getattr(given, "table", None)) and not isinstance(given, Estimate)
    table = given.table() if has_rows else given
    if "estimate" not in (names := column_names(table) or []):
        raise TypeError(f"table must come from a result's .table(); got {type(given).__name__}")
    table = Table({str(name): np.asarray(table[name]) for name in names})
    whole = given._overall if isinstance(given, ByStratum) else given
    whole = next(iter(whole.estimates.values())) if isinstance(whole, Comparison) else whole
    return _of_statistic(table, whole) if isinstance(whole, EstimateView) else _Rows(table)


def _of_statistic(table: Table, result: AnyEstimate, last_row: str | None = None) -> _Rows:
    is_ratio = result._raw.scale.rule == RATIO.rule
    overall = None if last_row is None else (last_row, result)
    statistic = result._statistic or "estimate"
    if overall and isinstance(result, Pooled | PooledEstimates) and result.i_squared is not None:
        statistic += f" ({result._heterogeneity()})"
    return _Rows(table, statistic, overall, is_ratio)


def _sizes(pooled: Pooled | PooledEstimates) -> dict[str, Floats]:
    parts = pooled._parts.values()
    events = np.array([each._events().item() for each in parts])
    return {"n_events": events, "n": np.array([each.n or np.nan for each in parts])}


def _add_overall(
    ax: Axes, labels: list[str], numbers: Floats, label: str, result: AnyEstimate
) -> tuple[list[str], Floats]:
    overall = {name: each.item() for name, each in result.table().items()}
    lines = {label: [overall.get(name, math.nan) for name in ("estimate", "low", "high")]}
    (middle, low, high), row = lines[label], len(labels)
    ax.fill([low, middle, high, middle], [row, row - 0.3, row, row + 0.3], color="black")
    if "prediction_low" in overall:
        lines["a new study"] = [math.nan, overall["prediction_low"], overall["prediction_high"]]
    return [*labels, *lines], np.vstack([numbers, *lines.values()])


def _use_log_axis(ax: Axes) -> None:
    ax.set_xscale("log", nonpositive="mask")

    def label(x: float, _: int) -> str:
        low, high = ax.get_xlim()
        leading = "125" if high < 1000 * low else "1"
        return f"{x:g}" if high < 4 * low or f"{x:.0e}"[0] in leading else ""

    ax.xaxis.set_major_formatter(label)
    ax.xaxis.set_minor_formatter(label)


def _draw_intervals(ax: Axes, numbers: Floats, count: int, is_ratio: bool) -> None:
    """One that is endless, or far longer than the usual, runs off the picture."""
    with np.errstate(divide="ignore"):
        places = np.ma.masked_invalid(np.log(numbers) if is_ratio else numbers)
    if not places[:, 0].count():
        return
    widths = (places[:, 2] - places[:, 1]).compressed()
    reach = 3 * np.median(widths) if widths.size else 0
    least, most = (
        max(places.min(), places[:, 0].min() - reach),
        min(places.max(), places[:, 0].max() + reach),
    )
    margin = 0.05 * (most - least) or 0.05
    edges = np.array([least - margin, most + margin])
    edges = np.exp(edges) if is_ratio else edges
    ax.set_xlim(*edges)
    _, low, high = numbers.clip(*edges).T
    ax.hlines(range(count), low[:count], high[:count], color="C0")
    if len(numbers) == count + 2:
        ax.hlines(count + 1, low[-1], high[-1], color="black", linewidth=3)


def _describe_events(table: Table) -> list[str]:
    """Under its heading; nothing if the table has neither the events that were used nor rows."""
    events = next((table[name] for name in EVENT_COUNTS if name in table), None)
    given = {"events": events, "rows": table.get("n")}
    sizes = {name: each for name, each in given.items() if each is not None and (each > 0).any()}
    lines = (
        " / ".join(f"{size:,.0f}" for size in row if not np.isnan(size))
        for row in zip(*sizes.values(), strict=True)
    )
    return [" / ".join(sizes), *lines]


def _write_beside(ax: Axes, numbers: Floats, events: list[str]) -> None:
    digits = int(np.median([decimals(estimate, low, high, 2) for estimate, low, high in numbers]))
    texts = ["estimate (interval)"]
    for estimate, low, high in numbers:
        text = describe_interval(estimate, low, high, decimals(estimate, low, high, digits))
        texts.append(text.removeprefix("nan").strip() or "undefined")
    style = {"textcoords": "offset points", "va": "center", "fontsize": "small"}
    place, second = ("axes fraction", "data"), 14 + 5 * max(map(len, texts))
    for shift, column in ((8, texts), (second, events)):
        for row, text in enumerate(column, -1):
            weight = "bold" if row < 0 else "normal"
            ax.annotate(
                text, (1, row), (shift, 0), place, annotation_clip=False, weight=weight, **style
            )
