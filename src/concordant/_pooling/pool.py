"""The public function, for every kind of result."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from .._calibration.calibration import Calibration
from .._calibration.calibration_curve import DISTANCES
from .._calibration.measure_table import MeasureTable
from .._calibration.validate import Validation, titles_of
from .._core import IntervalRule
from .._horizon.roc_result import RocCurve
from .._input import choice, listing
from .._results import (
    AnyEstimate,
    ByStratum,
    Comparison,
    Estimate,
    EstimateView,
    SampleInfo,
    counted,
    new_records,
)
from .._results.intervals import IntervalSpec
from .._types import Label, Value
from .imputations import pool_imputations
from .links import link_of, to_link
from .results import Across, Pooled, PooledComparison, PooledEstimates, PooledValidation
from .studies import pool_studies

_KINDS = {
    EstimateView: "an estimate",
    Comparison: "a comparison",
    Calibration: "a calibration",
    MeasureTable: "a validation",
}
_RULES = {"studies": "random effects", "imputations": "Rubin's rules"}


def pool(results: Iterable[Value] | Mapping[Value, Value], across: Across | None = None) -> Value:
    """Combines results of one statistic, on the scale of its own interval.

    Args:
        results: A list, a dict or a `by_stratum` of estimates, differences, comparisons,
            calibrations or validations, which may themselves be pooled. Those that are undefined
            are left out, and named. A published figure is an `Estimate`, which needs its `scale`
            unless it stands beside one of our results.
        across: "studies" are independent, and their truths may differ: random effects by REML,
            with the interval of Hartung and Knapp (2001) and a prediction interval (Higgins,
            Thompson and Spiegelhalter, 2009). "imputations" are of the same subjects: Rubin's
            (1987) rules. By default they are studies, but not if all have the same numbers of rows
            and events.

    Returns:
        A `Pooled`, `PooledEstimates`, `PooledComparison` or `PooledValidation`.

    Raises:
        ValueError: For over 20 studies whose median has under five cases or controls, and for ICI,
            E50 or E90 across studies.

    Example:
        >>> centres = [cc.Estimate(each, 0.02, scale="logit") for each in (0.70, 0.74)]
        >>> round(cc.pool(centres).estimate, 3)
        0.72
    """
    if across is not None:
        choice(across, "across", _RULES)
    parts = _read(results)
    if across is None and not isinstance(results, ByStratum):
        _refuse_same_rows(parts)
    across, first = across or "studies", next(iter(parts.values()))
    if isinstance(first, MeasureTable | Calibration):
        return _pool_measures(parts, across)
    if isinstance(first, Comparison):
        return _pool_comparisons(parts, across)
    _require_alike(parts)
    return _require_estimate(_pool(parts, across))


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
                "comparisons, calibrations or validations, or a cc.Estimate"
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


def _require_alike(parts: Mapping[Label, AnyEstimate]) -> None:
    """An estimate that the user has made has no name, and is taken to be like the others."""

    def cells_of(each: AnyEstimate) -> str:
        keys = [f"{name} {values.tolist()}" for name, values in each._keys().items()]
        return f"by {' and '.join(keys)}" if keys else "a single estimate"

    if named := {label: each._statistic for label, each in parts.items() if each._name}:
        _require_same(named)
    _require_same({label: cells_of(each) for label, each in parts.items()})
    for label, each in parts.items():
        if not each._raw.has_errors:
            raise ValueError(f"{label!r} has no standard error to pool: {each._raw.for_errors}")


def _refuse_same_rows(parts: Mapping[Label, Value]) -> None:
    def size_of(result: Value) -> tuple[int, bytes]:
        if isinstance(result, MeasureTable | Calibration):
            result = _measures_of(result)["ratio"]
        if isinstance(result, Comparison):
            result = next(iter(result.estimates.values()))
        return result.n, result._events().tobytes()

    (n, _), *others = set(map(size_of, parts.values()))
    if n and not others:
        raise ValueError(
            f"all {len(parts):,} results have {counted(n, 'row')} and the same events, so they may "
            'be of the same subjects: pass across="imputations" if they are, and across="studies" '
            "if they are not"
        )


def _require_estimate(pooled: Pooled | PooledEstimates) -> Pooled | PooledEstimates:
    if not np.isnan(pooled.estimate).all():
        return pooled
    if pooled._refusals:
        raise ValueError(pooled._refusals[0])
    raise ValueError(
        "pooling takes at least two results with an estimate and a standard error, and these lack "
        f"one: {listing(pooled.left_out)}"
    )


def _pool(parts: Mapping[Label, AnyEstimate], across: Across) -> Pooled | PooledEstimates:
    named = next((each for each in parts.values() if each._name), None)
    scale, refusals = _scale_of(parts, named), list[str]()
    records = [each._raw.overall for each in parts.values()]
    stacked = np.array([new_records(each["estimate"], each["std_error"], each) for each in records])
    if across == "imputations":
        alike = [each if each._name else _on_scale(each, scale) for each in parts.values()]
        raw = pool_imputations(alike, stacked, scale)
    elif scale.is_raised_by_noise:
        raise ValueError(
            "ICI, E50 and E90 are not pooled across studies, as noise raises every one of them: "
            "use the overall result of one call on all their rows"
        )
    else:
        raw, refusals = pool_studies(stacked, scale)
    pooling: Value = raw.scale.special
    info = _info(parts, pooling.used.reshape(len(parts), -1).any(axis=1), across).noting(*refusals)
    kind = PooledEstimates if raw.overall.ndim else Pooled
    return kind(info._replace(at=named._info.at if named else None), raw, dict(parts), refusals)


def _on_scale(published: AnyEstimate, scale: IntervalSpec) -> AnyEstimate:
    return Estimate._of(published._info, published._raw._replace(scale=scale))


def _scale_of(parts: Mapping[Label, AnyEstimate], named: AnyEstimate | None) -> IntervalSpec:
    """The scale of our results, or else the one that all published figures were given."""
    first = next(iter(parts.values())) if named is None else named
    scale = first._raw.scale._replace(name=first._name, special=None)
    link = link_of(scale)
    for label, each in parts.items():
        if each._name:
            continue
        has_scale = each._raw.scale.rule != IntervalRule.NORMAL
        if not has_scale and named is None:
            raise ValueError(
                f'{label!r} does not say on which scale to pool it: pass cc.Estimate scale="logit" '
                'for C, an AUC or a Brier score, "log" for a ratio, or "plain" for a slope or a '
                "difference"
            )
        if has_scale and (other := link_of(each._raw.scale)) != link:
            raise ValueError(f"{label!r} has scale={other!r}, but the others' scale is {link!r}")
        if not (
            np.isnan(each.estimate) | np.isfinite(to_link(link, each._raw.overall["estimate"])[0])
        ).all():
            raise ValueError(
                f"{label!r} is {each.estimate}, which has no value on the {link} scale"
            )
    return scale


def _info(parts: Mapping[Label, Value], is_used: Iterable[bool], across: Across) -> SampleInfo:
    used = {label: each for (label, each), flag in zip(parts.items(), is_used, strict=True) if flag}
    noun = counted(len(used), *(("study", across) if across == "studies" else ("imputation",)))
    notes = [f"pooled across {noun}, by {_RULES[across]}"]
    if left_out := [label for label in parts if label not in used]:
        notes.append(f"left out as undefined: {listing(left_out)}")
    together = sum if across == "studies" else partial(max, default=0)
    n, n_dropped = (
        together([getattr(each, size) for each in used.values()]) for size in ("n", "n_dropped")
    )
    return SampleInfo(n, n_dropped, notes=tuple(notes))


def _pool_comparisons(
    parts: Mapping[Label, Comparison[AnyEstimate]], across: Across, *, needs_two: bool = True
) -> PooledComparison:
    _require_same({k: f"of the models {sorted(map(repr, each))}" for k, each in parts.items()})
    estimates: dict[Label, Value] = {}
    for model in next(iter(parts.values())):
        of_model = {label: each[model] for label, each in parts.items()}
        _require_alike(of_model)
        estimates[model] = (
            _require_estimate(_pool(of_model, across)) if needs_two else _pool(of_model, across)
        )
    first = next(iter(estimates.values()))
    heading = f"{first._statistic}, {first._info.describe()}"
    differences = _PooledDifferences(parts, across)
    return PooledComparison(first._info, estimates, None, heading, differences)


class _PooledDifferences:
    """Each is pooled when it is first asked for."""

    def __init__(self, parts: Mapping[Label, Comparison[AnyEstimate]], across: Across) -> None:
        self._parts, self._across = parts, across
        self._found: dict[tuple[Label, Label], AnyEstimate] = {}

    def __call__(self, first: Label, second: Label) -> AnyEstimate:
        if (first, second) not in self._found:
            gaps = {label: each.difference(first, second) for label, each in self._parts.items()}
            self._found[first, second] = _pool(gaps, self._across)
        return self._found[first, second]


def _pool_measures(
    parts: Mapping[Label, MeasureTable | Calibration], across: Across
) -> PooledValidation:
    tables = {label: _measures_of(each) for label, each in parts.items()}
    _require_same({label: f"of the measures {list(each)}" for label, each in tables.items()})
    first, of_first = next(iter(parts.values())), next(iter(tables.values()))
    titles = first._titles if isinstance(first, MeasureTable) else titles_of(of_first)
    if across == "studies":
        titles = {name: title for name, title in titles.items() if name not in DISTANCES}
    measures = {
        name: _pool_comparisons(
            {k: each[name] for k, each in tables.items()}, across, needs_two=False
        )
        for name in titles
    }
    ratio: Value = next(iter(measures["ratio"].estimates.values()))
    info, always_left_out = _require_estimate(ratio)._info, set(ratio.left_out)
    for name, title in titles.items():
        pooled: list[Value] = list(measures[name].estimates.values())
        left_out = dict.fromkeys(label for each in pooled for label in each.left_out)
        if lacking := [label for label in left_out if label not in always_left_out]:
            info = info.noting(f"{title} also leaves out {listing(lacking)}")
        refusals = dict.fromkeys(
            f"{title} is not pooled: {text}" for each in pooled for text in each._refusals
        )
        info = info.noting(*refusals)
    has_curves = across == "imputations" and isinstance(first, Validation | Calibration)
    return PooledValidation(
        measures=dict(measures),
        thresholds=first.thresholds if isinstance(first, MeasureTable) else np.empty(0),
        at=first.at,
        _info=info,
        _titles=titles,
        _across=across,
        _imputations=list(parts.values()) if has_curves else [],
    )


def _measures_of(result: MeasureTable | Calibration) -> dict[str, Comparison[Estimate]]:
    if isinstance(result, MeasureTable):
        return result.measures
    return {
        name: Comparison(result._info, {"model": each}, None, "")
        for name, each in result.estimates.items()
    }
