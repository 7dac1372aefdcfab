"""From a call's columns to a sample."""

import functools

import numpy as np

from .. import _core
from .._input import Call, Rows, Subjects, read_subjects, thread_count
from .._input.call import CountedRows
from .._input.containers import check_row_limit
from .._input.libraries import library_of
from .._input.matrices import keyed, matrix_columns
from .._input.options import Pairing, Scoring
from .._input.rows import ExtraColumns, RowReader
from .._input.sources import COLLECT
from .._results.sample_info import SampleInfo, Strata
from .._types import Array, Column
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
from .timefix import with_close_times_merged

_SHAPING = ("weights", "counts", "strata", "cluster", "cause")
_OF_CENSORING, _OWN_CURVE = frozenset(WAYS_OF_CENSORING), CensoringModel()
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
    censoring = _OWN_CURVE
    if not _OF_CENSORING.isdisjoint(call.given):
        check_censoring_options(call.options)
        curve, by_score = call.options["censoring_curve"], call.options["censoring_by_score"]
        censoring = CensoringModel(curve, by_score=by_score)
    if (given := call.options["censoring_covariates"]) is not None:
        covariates = matrix_columns(given, "censoring_covariates")
        named = keyed(covariates, "censoring_covariates")
        extra = extra._replace(numbers={**extra.numbers, **named})
        censoring = censoring._replace(covariates=tuple(covariates))
    subjects = read_subjects(call, extra, allow_signed_times=allow_signed_times)
    return _sample_of(subjects, censoring, call), subjects.rows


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


def _sample_of(subjects: Subjects, censoring: CensoringModel, call: Call) -> Sample:
    rows, strata, cluster = subjects.rows, subjects.strata, subjects.cluster
    threads = thread_count(call.options["workers"], rows.n)
    if call.options["timefix"]:
        subjects = with_close_times_merged(subjects, threads)
    options = {keyword for keyword in _SHAPING if call.options.get(keyword) is not None}
    for keyword in _OF_CENSORING.intersection(call.given):
        if is_set(call.options, keyword):
            options.add(keyword)
    ends = [subjects.time]
    # Unless someone enters after the first time, everyone is there from the start.
    if subjects.entry is not None and rows.n and subjects.entry.max() >= subjects.time.min():
        check_row_limit(2 * rows.n, "time, with entry counting as further rows,")
        ends.append(subjects.entry)
        options.add("entry")
    axis, (time, *entry) = Axis.shared_by(*ends)

    curve, covariates, groups = None, None, None
    if subjects.censoring_strata is not None:
        labels, groups, _ = subjects.censoring_strata
        censoring = censoring._replace(strata=labels)
    if censoring.curve is not None and rows.n:
        curve = steps_of_curve(censoring.curve, axis)
    if censoring.covariates and rows.n > 1:
        refuse_too_many(len(censoring.covariates), rows.sizes[0], "censoring covariate")
        names = keyed(dict.fromkeys(censoring.covariates), "censoring_covariates")
        covariates = [Covariate.read(rows, name) for name in names]
    n_clusters = None if cluster is None else len(cluster.labels)
    core = _core.Sample(
        time=time,
        event=subjects.event,
        competing=subjects.competing,
        entry=entry[0] if entry else None,
        strata=None if strata is None else strata.of_row,
        stratum_count=1 if strata is None else max(len(strata.labels), 1),
        clusters=None if cluster is None else cluster.of_row,
        cluster_count=n_clusters or 0,
        weights=subjects.weights,
        weight_exponent=subjects.weight_exponent,
        curve=curve,
        covariates=covariates,
        groups=groups,
        counts=rows.counts,
        threads=threads,
    )
    sizes = None
    if strata is not None and rows.n:
        used = core.rows_by_stratum()
        dropped = np.zeros_like(used) if strata.n_dropped is None else strata.n_dropped
        sizes = Strata(strata.labels, subjects.stratum_keys, used, dropped)
    info = SampleInfo(*rows.sizes, n_clusters, subjects.notes + censoring.notes, sizes)
    if "counts" in options and "weights" not in options:
        info = info._replace(has_counts_alone=True)
    return Sample(core, axis, info, rows, frozenset(options), censoring, subjects.cause)
