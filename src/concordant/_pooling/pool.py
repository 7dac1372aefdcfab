"""The public function, for every kind of result."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from .._input import choice, listing
from .._results import Basis, Comparison, Estimate, Fit, Uncertain, counted, new_cells
from .._results.intervals import UNBOUNDED, Scale
from .._statistics.calibration_result import Calibration
from .._statistics.roc_result import RocCurve
from .._statistics.validation_result import Validation, titles_of
from .._types import Label, Value
from .links import from_link, link_of, on_link, to_link
from .results import Across, Pooled, PooledComparison, PooledEstimates, PooledValidation, Pooling
from .rules import Combined, by_random_effects, by_rubins_rules
from .small_studies import TOO_SMALL_TO_SCALE, are_many_and_small, are_too_small_to_scale, by_sizes

_KINDS = {
    Uncertain: "an estimate",
    Comparison: "a comparison",
    Calibration: "a calibration",
    Validation: "a validation",
}
_RULES = {"studies": by_random_effects, "imputations": by_rubins_rules}
_NAMES_OF_RULES = {"studies": "random effects", "imputations": "Rubin's rules"}
_BY_SIZES = "random effects, with variances from their sizes as they are many and small"


def pool(results: Iterable[Value] | Mapping[Value, Value], across: Across = "studies") -> Value:
    """Combines results of one statistic, on the scale of its own interval.

    Args:
        results: A list, a dict or a `by_stratum` of estimates, differences, comparisons,
            calibrations or validations. Those that are undefined are left out, and named.
        across: "studies" are independent, and their truths may differ: random effects by REML,
            with the interval of Hartung and Knapp (2001) and a prediction interval (Higgins,
            Thompson and Spiegelhalter, 2009). Many small ones are weighted by their sizes.
            "imputations" are of the same subjects: Rubin's (1987) rules.

    Returns:
        A `Pooled`, `PooledEstimates`, `PooledComparison` or `PooledValidation`.

    Example:
        >>> centres = {"a": cc.Estimate(0.70, 0.02), "b": cc.Estimate(0.74, 0.02)}
        >>> round(cc.pool(centres).estimate, 3)
        0.72
    """
    choice(across, "across", _RULES)
    parts = _read(results)
    first = next(iter(parts.values()))
    if isinstance(first, Validation | Calibration):
        return _pool_measures(parts, across)
    if isinstance(first, Comparison):
        return _pool_comparisons(parts, across)
    _require_alike(parts)
    return _require_two(_pool(parts, across))


def _read(results: Value) -> dict[Label, Value]:
    if isinstance(results, Comparison) or not isinstance(results, Iterable):
        raise TypeError(
            f"results must be a list, a dict or a by_stratum; got {type(results).__name__}"
        )
    given = results.items() if isinstance(results, Mapping) else enumerate(results)
    parts = {label: each.auc if isinstance(each, RocCurve) else each for label, each in given}
    if len(parts) < 2:
        raise ValueError(f"pooling takes at least two results; got {len(parts)}")
    for label, each in parts.items():
        if not _kind_of(each):
            raise TypeError(
                f"results[{label!r}] is a {type(each).__name__}: pass estimates, differences, "
                "comparisons, calibrations or validations, or cc.Estimate(estimate, std_error)"
            )
    _require_same({label: _kind_of(each) for label, each in parts.items()})
    return parts


def _kind_of(result: object) -> str:
    return next((name for kind, name in _KINDS.items() if isinstance(result, kind)), "")


def _require_same(descriptions: Mapping[Label, str]) -> None:
    (label, first), *others = descriptions.items()
    for other, description in others:
        if description != first:
            raise ValueError(
                f"unlike results cannot be pooled: {label!r} is {first}, and {other!r} is "
                f"{description}"
            )


def _require_alike(parts: Mapping[Label, Uncertain]) -> None:
    """An estimate that the user has made has no name, and is taken to be like the others."""

    def cells_of(each: Uncertain) -> str:
        keys = [f"{name} {values.tolist()}" for name, values in each._keys().items()]
        return f"by {' and '.join(keys)}" if keys else "a single estimate"

    if named := {label: each._statistic for label, each in parts.items() if each._name}:
        _require_same(named)
    _require_same({label: cells_of(each) for label, each in parts.items()})
    for label, each in parts.items():
        if not each._fit.has_errors:
            raise ValueError(f"{label!r} has no standard error to pool: {each._fit.for_errors}")


def _require_two(pooled: Pooled | PooledEstimates) -> Pooled | PooledEstimates:
    if np.isnan(pooled.estimate).all():
        if TOO_SMALL_TO_SCALE in pooled.notes:
            raise ValueError(TOO_SMALL_TO_SCALE)
        raise ValueError(
            "pooling takes at least two results with an estimate and a standard error, and these "
            f"lack one: {listing(pooled.left_out)}"
        )
    return pooled


def _pool(parts: Mapping[Label, Uncertain], across: Across) -> Pooled | PooledEstimates:
    fits = [each._fit for each in parts.values()]
    cells = np.array(
        [new_cells(fit.cells["estimate"], fit.cells["std_error"], fit.cells) for fit in fits]
    )
    named = next((each for each in parts.values() if each._name), None)
    scale = _scale_of(named, cells["estimate"])
    values, variances = on_link(cells, scale)
    used, shape = ~np.isnan(values), cells.shape[1:]
    combined = np.full((len(Combined._fields), *shape), np.nan)
    rows, method = np.array([each.n for each in parts.values()]), _NAMES_OF_RULES[across]
    is_refused = False
    for cell in np.ndindex(shape):
        own = (used[(..., *cell)], *cell)
        if across == "studies" and are_too_small_to_scale(cells[own], scale):
            is_refused = True
        elif across == "studies" and are_many_and_small(cells[own], scale):
            combined[(..., *cell)] = by_sizes(cells[own], rows[own[0]], scale)
            method = _BY_SIZES
        elif len(values[own]) > 1:
            combined[(..., *cell)] = _RULES[across](values[own], variances[own])

    link = link_of(scale)
    mean, variance, freedom, between, of_new_study = (
        combined[index, ...] for index in range(len(combined))
    )
    estimate = from_link(link, mean)
    pooling = Pooling(across, link, mean, variance, freedom, between, of_new_study, used)
    std_error = np.sqrt(variance) * to_link(link, estimate)[1]
    fit = Fit(new_cells(estimate, std_error), scale=scale._replace(own=pooling))
    is_used = [bool(each.any()) for each in used]
    basis = _basis(parts, is_used, across, method)._replace(at=named._basis.at if named else None)
    basis = basis.noting(TOO_SMALL_TO_SCALE) if is_refused else basis
    return (PooledEstimates if shape else Pooled)(basis, fit, dict(parts))


def _scale_of(named: Uncertain | None, estimates: Value) -> Scale:
    if named is not None:
        return named._fit.scale._replace(name=named._name)
    return UNBOUNDED if np.any((estimates < 0) | (estimates > 1)) else Estimate(0, 0)._fit.scale


def _basis(
    parts: Mapping[Label, Value], is_used: Iterable[bool], across: Across, method: str
) -> Basis:
    used = {label: each for (label, each), flag in zip(parts.items(), is_used, strict=True) if flag}
    noun = counted(len(used), *(("study", across) if across == "studies" else ("imputation",)))
    notes = [f"pooled across {noun}, by {method}"]
    if left_out := [label for label in parts if label not in used]:
        notes.append(f"left out as undefined: {listing(left_out)}")
    together = sum if across == "studies" else partial(max, default=0)
    n, n_dropped = (
        together([getattr(each, size) for each in used.values()]) for size in ("n", "n_dropped")
    )
    return Basis(n, n_dropped, notes=tuple(notes))


def _pool_comparisons(
    parts: Mapping[Label, Comparison[Uncertain]], across: Across, *, needs_two: bool = True
) -> PooledComparison:
    _require_same({k: f"of the models {sorted(map(repr, each))}" for k, each in parts.items()})
    estimates: dict[Label, Value] = {}
    for model in next(iter(parts.values())):
        own = {label: each[model] for label, each in parts.items()}
        _require_alike(own)
        estimates[model] = _require_two(_pool(own, across)) if needs_two else _pool(own, across)
    first = next(iter(estimates.values()))
    heading = f"{first._statistic}, {first._basis.describe()}"
    return PooledComparison(
        first._basis, estimates, None, heading, partial(_pool_difference, parts, across)
    )


def _pool_difference(
    parts: Mapping[Label, Comparison[Uncertain]], across: Across, first: Label, second: Label
) -> Uncertain:
    return _pool({label: each.difference(first, second) for label, each in parts.items()}, across)


def _pool_measures(
    parts: Mapping[Label, Validation | Calibration], across: Across
) -> PooledValidation:
    tables = {label: _measures_of(each) for label, each in parts.items()}
    _require_same({label: f"of the measures {list(each)}" for label, each in tables.items()})
    first, own = next(iter(parts.values())), next(iter(tables.values()))
    measures = {
        name: _pool_comparisons(
            {k: each[name] for k, each in tables.items()}, across, needs_two=False
        )
        for name in own
    }
    ratio: Value = next(iter(measures["ratio"].estimates.values()))
    basis = _require_two(ratio)._basis
    for name, title in titles_of(own).items():
        pooled: list[Value] = list(measures[name].estimates.values())
        lacking = dict.fromkeys(
            k for each in pooled for k in each.left_out if k not in ratio.left_out
        )
        basis = basis.noting(f"{title} also leaves out {listing(lacking)}") if lacking else basis
        if any(TOO_SMALL_TO_SCALE in each.notes for each in pooled):
            basis = basis.noting(TOO_SMALL_TO_SCALE)
    return PooledValidation(
        measures=dict(measures),
        thresholds=first.thresholds if isinstance(first, Validation) else np.empty(0),
        at=first.at,
        _basis=basis,
        _titles=titles_of(own),
        _across=across,
    )


def _measures_of(result: Validation | Calibration) -> dict[str, Comparison[Estimate]]:
    if isinstance(result, Validation):
        return result.measures
    return {
        name: Comparison(result._basis, {"model": each}, None, "")
        for name, each in result.estimates.items()
    }
