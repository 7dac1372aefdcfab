"""Concordance within and between groups."""

from .. import _core
from .._inference import Inference, RawByName, Request, run
from .._input import Call, sortable
from .._input.groups import groups_of
from .._input.labels import label_columns, python_labels
from .._input.options import PairScoreOptions, Unpack, lists_options
from .._input.rows import ExtraColumns
from .._results import Estimate, RawEstimates
from .._results.intervals import RANKING
from .._sample import Sample, read_sample
from .._types import Column, Columns
from .groups_result import MOST_GROUPS, GroupConcordance
from .pairs import PairOptions


@lists_options
def concordance_by_group(
    time: Column,
    event: Column = None,
    *,
    risk: Column = None,
    survival: Column = None,
    groups: Columns,
    **options: Unpack[PairScoreOptions],
) -> GroupConcordance:
    """C by the group of a pair's event and that of its partner (within groups, van Klaveren and
    colleagues, 2014), under any options of `concordance`.

    Args:
        groups: Labels, given as `strata` are. Unlike strata, they share one censoring curve.
        influence: Whether `within` and `between` have each row's influence.

    Example:
        >>> groups = ["b", "a", "b", "a"]
        >>> result = cc.concordance_by_group([1, 2, 3, 4], risk=[9, 1, 8, 2], groups=groups)
        >>> result.estimate.tolist(), result.within.estimate, result.between.estimate
        ([[0.0, 0.0], [1.0, 1.0]], 0.5, 0.75)
    """
    columns = {"groups": groups}
    call = Call(PairScoreOptions, options, time, event, risk, survival, other_columns=columns)
    pairs, inference = PairOptions.of(call.options), Inference.of(call.options)
    name, column, high_is_risk = call.prediction()
    if groups is None:
        raise TypeError("groups must hold a label for each row; got None")
    labels = label_columns(groups, "groups", call)
    sample, rows = read_sample(call, ExtraColumns({name: column}, labels=labels))
    for_core, score = pairs.for_core(sample), sortable(rows.columns[name], name)
    grouping = groups_of(rows, labels, sample.core.threads)
    count = len(grouping.labels)
    ranked = _core.RankedGroups(sample.core, grouping.of_row, count, score, high_is_risk)

    title, has_matrix = pairs.title(sample.cause), count <= MOST_GROUPS
    if not sample.info.has_room_for(count**2 if has_matrix else count):
        inference = inference.overall_only()

    def statistic(sample: Sample, request: Request) -> RawByName:
        pooled, matrix, gaps = _core.groups(sample.core, for_core, ranked, has_matrix, request)
        by_name: RawByName = {"pooled": RawEstimates(*pooled, request.errors)}
        if has_matrix:
            of_gaps = RANKING.of_differences(f"{title}, less its mirror image")
            by_name["matrix"] = _square(
                RawEstimates(*matrix, request.errors).named(f"{title} by group"), count
            )
            by_name["gaps"] = _square(RawEstimates(*gaps, request.errors, of_gaps), count)
        return by_name

    by_name = run(sample, statistic, inference)
    if not by_name["pooled"].overall["pairs"].any():
        raise pairs.no_pairs(sample)
    info = pairs.info(sample)
    within, between = (
        by_name["pooled"].pick(index).named(f"{title} {where} groups")
        for index, where in enumerate(("within", "between"))
    )
    return GroupConcordance(
        labels=tuple(python_labels(grouping.labels)),
        within=Estimate._of(info.resting_on(within), within),
        between=Estimate._of(info.resting_on(between), between),
        _info=info.resting_on(by_name["pooled"]),
        _matrix=by_name.get("matrix"),
        _gaps=by_name.get("gaps"),
        _title=title,
    )


def _square(raw: RawEstimates, count: int) -> RawEstimates:
    strata = None if raw.strata is None else raw.strata.reshape(-1, count, count)
    return raw._replace(overall=raw.overall.reshape(count, count), strata=strata)
