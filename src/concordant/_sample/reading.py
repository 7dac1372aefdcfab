"""From a call's columns to a sample."""

import functools

import numpy as np

from .. import _core
from .._input import Call, Rows, show_time, sortable, thread_count, with_unit
from .._input.call import CountedRows
from .._input.containers import check_row_limit
from .._input.groups import Groups, clusters_of, groups_of
from .._input.labels import label_columns, label_keys
from .._input.libraries import library_of
from .._input.matrices import keyed, matrix_columns
from .._input.numbers import ordered, sampling_weights, scale_exponent
from .._input.options import Pairing, Scoring
from .._input.outcomes import EventColumn, refuse_signed_times, refuse_times_signed_by, with_entry
from .._input.rows import ExtraColumns, RowReader, describe_rows
from .._input.sources import COLLECT
from .._results.sample_info import SampleInfo, Strata
from .._types import Array, Codes, Column, Flags, Floats, Label
from .axis import Axis
from .censoring import (
    WAYS_OF_CENSORING,
    CensoringModel,
    check_censoring_options,
    is_set,
    steps_of_curve,
)
from .covariates import Covariate, refuse_too_many
from .sample import Sample

_OF_CENSORING, _ONE_CURVE = frozenset(WAYS_OF_CENSORING), CensoringModel()
_SHAPING = _OF_CENSORING | {"weights", "counts", "strata", "cluster", "cause"}
_WITH_ENTRIES = "time, with entry counting as further rows,"
_LEAVE_THE_OUTCOME_AS_IT_IS = {
    *Pairing.__annotations__,
    *Scoring.__annotations__,
    "data",
    "method",
    "workers",
}


def read_sample(
    call: Call, extra: ExtraColumns, *, allow_signed_times: bool = False
) -> tuple[Sample, Rows]:
    """The call's outcome, and the columns beside it."""
    if call.prepared is not None:
        return call.prepared, _read_extra(call.prepared, call, extra)
    return read_outcome(call, extra, allow_signed_times)[:2]


def read_outcome(
    call: Call, extra: ExtraColumns, allow_signed_times: bool = False
) -> tuple[Sample, Rows, tuple[Flags, Codes | None, Codes | None]]:
    """From the call's own columns. It also gives each row's event flag, stratum and cluster."""
    options, names = call.options, call.names
    censoring, covariates = _read_censoring(call)
    reader, event_column = RowReader(call), EventColumn(call)
    reader.add_numbers(names["time"], call.time)
    event_column.add_to(reader)
    for name, column in ((names["weights"], options["weights"]), ("entry", options["entry"])):
        if column is not None:
            reader.add_numbers(name, column)
    stratum_keys, labels = _label_columns(call)
    for columns in labels.values():
        for name, column in columns.items():
            if name not in reader.labels:
                reader.add_labels(name, column)
    reader.add_all(extra._replace(numbers={**extra.numbers, **covariates}) if covariates else extra)
    rows = reader.rows()

    time, entry = ordered(rows.columns[names["time"]], names["time"]), None
    if options["entry"] is not None:
        time, entry = with_entry(time, rows)
    events = event_column.events(rows)
    if rows.n and not allow_signed_times:
        if call.event is not None:
            refuse_times_signed_by(time, events)
        elif entry is None:
            refuse_signed_times(time.min(), time.max())
    weights, largest_weight = None, 0.0
    if options["weights"] is not None:
        name = names["weights"]
        weights, largest_weight = sampling_weights(rows.columns[name], name, rows.kept)
    strata, clusters, censoring_strata = _groups(rows, labels, weights, call)

    threads = thread_count(options["workers"], rows.n)
    if options["timefix"]:
        time, entry = _with_close_times_merged(time, entry, rows, threads)
    axis, (time, *entries) = _on_axis(time, entry)
    if censoring_strata is not None:
        censoring = censoring._replace(strata=censoring_strata.labels)
    n_clusters = None if clusters is None else len(clusters.labels)
    core = _core.Sample(
        time=time,
        event=events.flags,
        competing=events.competing,
        entry=entries[0] if entries else None,
        strata=strata and strata.of_row,
        stratum_count=1 if strata is None else max(len(strata.labels), 1),
        clusters=clusters and clusters.of_row,
        cluster_count=n_clusters or 0,
        weights=weights,
        weight_exponent=scale_exponent(largest_weight),
        curve=steps_of_curve(censoring.curve, axis) if rows.n else None,
        covariates=_censoring_covariates(rows, list(covariates)),
        groups=censoring_strata and censoring_strata.of_row,
        counts=rows.counts,
        threads=threads,
    )
    shaping = _shaping_options(call, has_entry=bool(entries))
    info = SampleInfo(
        *rows.sizes,
        n_clusters,
        events.notes + censoring.notes,
        _sizes_of_strata(core, strata, stratum_keys) if strata and rows.n else None,
        has_counts_alone="counts" in shaping and "weights" not in shaping,
    )
    sample = Sample(core, axis, info, rows, shaping, censoring, event_column.cause)
    return sample, rows, (events.flags, strata and strata.of_row, clusters and clusters.of_row)


def read_if_clean(call: Call, score: Column) -> tuple[Sample, Array] | None:
    """The sample and the score, for numbers without gaps, flags of 0 or 1, and no option of the
    outcome. It neither converts nor refuses anything: in any doubt it gives None."""
    if call.prepared is not None or not _LEAVE_THE_OUTCOME_AS_IT_IS.issuperset(call.given):
        return None
    time, event = call.time, call.event
    if (data := call.options["data"]) is not None:
        if not (type(time) is type(event) is type(score) is str):
            return None
        array_in = library_of(data).array_in
        time, event, score = array_in(data, time), array_in(data, event), array_in(data, score)
    if type(time) is not np.ndarray:
        return None
    threads = thread_count(call.options["workers"], time.size)
    if (core := _core.sample_if_clean(time, event, score, threads)) is None:
        return None
    return Sample(core, *_describe_clean(time.size, time.dtype)), score


@functools.lru_cache(maxsize=64)
def _describe_clean(n: int, dtype: "np.dtype[np.generic]") -> tuple[Axis, SampleInfo, Rows]:
    """Remembered, as making these would be a tenth of a small call."""
    return Axis(dtype), SampleInfo(n), Rows(n)


def _read_extra(prepared: Sample, call: Call, extra: ExtraColumns) -> Rows:
    if call.reads_source:
        raise TypeError(
            "data is a query or a stream, whose rows need not come in the order of the prepared "
            f"outcome's: {COLLECT}, and pass that to both"
        )
    if isinstance(call.options["data"], CountedRows) and "counts" not in prepared.options:
        raise ValueError("data is a table of counts: prepare the Outcome with it as data= too")
    reader = RowReader(call)
    reader.add_all(extra)
    return prepared.rows.with_columns(reader)


def _read_censoring(call: Call) -> tuple[CensoringModel, dict[str, Column]]:
    """With the covariates of a Cox model for censoring, under the names that errors show."""
    if _OF_CENSORING.isdisjoint(call.given):
        return _ONE_CURVE, {}
    options = call.options
    check_censoring_options(options)
    given = options["censoring_covariates"]
    covariates = {} if given is None else matrix_columns(given, "censoring_covariates")
    by_score = options["censoring_by_score"]
    model = CensoringModel(options["censoring_curve"], tuple(covariates), by_score=by_score)
    return model, keyed(covariates, "censoring_covariates")


def _censoring_covariates(rows: Rows, names: list[str]) -> list[Covariate] | None:
    if not names or rows.n < 2:
        return None
    refuse_too_many(len(names), rows.sizes[0], "censoring covariate")
    return [Covariate.read(rows, name) for name in names]


def _label_columns(call: Call) -> tuple[tuple[Label, ...], dict[str, dict[str, Column]]]:
    """The names of the strata's columns if they have any, and the columns of each keyword."""
    options, keys, labels = call.options, None, {}
    if options["strata"] is not None:
        keys = label_keys(options["strata"], "strata", call)
        labels["strata"] = {"strata": options["strata"]} if keys is None else keyed(keys, "strata")
    if options["cluster"] is not None:
        labels["cluster"] = label_columns(options["cluster"], "cluster", call)
    if options["censoring_strata"] is not None:  # These are crossed with the strata.
        given = label_columns(options["censoring_strata"], "censoring_strata", call)
        labels["censoring_strata"] = labels.get("strata", {}) | given
    return tuple(keys or ()), labels


def _groups(
    rows: Rows, labels: dict[str, dict[str, Column]], weights: Floats | None, call: Call
) -> tuple[Groups | None, Groups | None, Groups | None]:
    """Strata, clusters and censoring strata."""
    strata, cluster, of_censoring = map(labels.get, ("strata", "cluster", "censoring_strata"))
    workers = call.options["workers"]
    may_be_seeded = call.options["rng"] is not None or not call.takes("rng")
    return (
        groups_of(rows, strata, workers) if strata else None,
        clusters_of(rows, cluster, weights, workers, may_be_seeded) if cluster else None,
        groups_of(rows, of_censoring, workers) if of_censoring else None,
    )


def _sizes_of_strata(core: _core.Sample, strata: Groups, keys: tuple[Label, ...]) -> Strata:
    used = core.rows_by_stratum()
    dropped = np.zeros(len(used), used.dtype) if strata.n_dropped is None else strata.n_dropped
    return Strata(strata.labels, keys, used, dropped)


def _shaping_options(call: Call, has_entry: bool) -> frozenset[str]:
    given = {
        keyword for keyword in _SHAPING.intersection(call.given) if is_set(call.options, keyword)
    }
    return frozenset(given | {"entry"} if has_entry else given)


def _on_axis(time: Array, entry: Array | None) -> tuple[Axis, list[Array]]:
    """Unless someone enters after the first time, everyone is there from the start."""
    if entry is None or not len(time) or entry.max() < time.min():
        return Axis.shared_by(time)
    check_row_limit(2 * len(time), _WITH_ENTRIES)
    return Axis.shared_by(time, entry)


def _with_close_times_merged(
    time: Array, entry: Array | None, rows: Rows, threads: int
) -> tuple[Array, Array | None]:
    """R's rule for times that differ only by rounding."""
    if entry is None:
        return _merged(time, threads), None
    check_row_limit(2 * rows.n, _WITH_ENTRIES)
    time, entry = np.split(_merged(np.concatenate([time, entry]), threads), 2)
    if (collapsed := entry == time).any():
        raise ValueError(
            f"timefix merges entry with time, at {show_time(time[collapsed][0])}, in "
            f"{describe_rows(collapsed, rows.kept)}: drop them or leave timefix off"
        )
    return time, entry


def _merged(times: Array, threads: int) -> Array:
    if not times.size:
        return times
    if times.dtype.kind == "O":
        times = times.astype(float)
    one_tick = with_unit(np.ones(1, times.dtype))[0][0]
    merged = _core.merge_close_times(sortable(times, "time"), 1 / one_tick, threads)
    return Axis(times.dtype).restore(merged)
