"""Strata and status as users hold them, beside the same call with integer codes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from . import peers
from .data import Data, options_for, size, standard
from .timing import Call, Settings, header, race, row


def _ratio(labelled: Call, *parts: Call) -> float:
    whole, *timed = race(labelled, *parts, tolerance=None)
    np.testing.assert_allclose(whole.answer, timed[0].answer, rtol=1e-12)
    return whole.seconds / sum(part.seconds for part in timed)


def _factorize(column: Any) -> Call:
    if isinstance(column, pl.Series):
        return lambda: column.cast(pl.Categorical)
    return lambda: pd.factorize(column)


def _ratios(data: Data) -> Iterator[tuple[str, float]]:
    codes = options_for(data)["strata"]
    coded = peers.ours(data, strata=codes)
    names = [f"centre {code}" for code in range(10)]
    for label, values in {
        "a pandas categorical": pd.CategoricalIndex(names),
        "pandas periods": pd.period_range("2020-01", periods=10, freq="M"),
        "zoned dates": pd.date_range("2020-01-01", periods=10, tz="Europe/Berlin"),
    }.items():
        column = pd.Series(values.take(codes))
        yield f"strata as {label}", _ratio(peers.ours(data, strata=column), coded)

    status = data.event.astype(int)
    for library, text in {
        "pandas": lambda labels, rows: pd.Series(pd.Index(labels).take(rows)),
        "polars": lambda labels, rows: pl.Series(labels).gather(rows),
    }.items():
        column = text(names, codes)
        ratio = _ratio(peers.ours(data, strata=column), coded, _factorize(column))
        yield f"strata as text in {library}", ratio
        column = text(["alive", "dead"], status)
        labelled = peers.ours(data._replace(event=column), censor_codes=["alive"])
        ratio = _ratio(labelled, peers.ours(data._replace(event=status)), _factorize(column))
        yield f"status as text in {library}", ratio


def _of_clusters(data: Data) -> Iterator[tuple[str, float]]:
    rng, n = np.random.default_rng(1), len(data.time)
    text = pd.Series(rng.permutation(n) // 2).map("P{:08}".format)
    for label, column, make_codes in (
        ("text in pandas", text, lambda each: pd.factorize(each)[0]),
        ("a pandas categorical", text.astype("category"), lambda each: each.cat.codes),
    ):
        coded = peers.ours(data, cluster=make_codes(column))
        ratio = _ratio(peers.ours(data, cluster=column), coded, partial(make_codes, column))
        yield f"n/2 clusters as {label}", ratio


def run(settings: Settings) -> Iterator[str]:
    counts = settings.rows(1e6), settings.rows(1e7)
    yield header("column", *(f"at {size(n)}" for n in counts))
    small, large = (dict([*_ratios(data), *_of_clusters(data)]) for data in map(standard, counts))
    for name in small:
        yield row(name, f"{small[name]:.2f}", f"{large[name]:.2f}")
