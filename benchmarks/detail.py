"""C by period, by group, and for many scores."""

from collections.abc import Iterator
from functools import partial

import fast_cindex
import numpy as np

import concordant as cc

from . import peers
from .data import options_for, size, standard
from .timing import HEADER, Settings, alone, as_long, faster, race


def run(settings: Settings) -> Iterator[str]:
    yield HEADER
    rng = np.random.default_rng(1)
    time, event, risk = data = standard(n := settings.rows(1e6))
    calls = {
        f"by period, {label}": partial(cc.concordance_by_period, edges=edges)
        for label, edges in (("ten", None), ("1,000", 1000), ("one for each event", n))
    }
    for count in (2, 3, 10, 100, 5000):
        groups = rng.integers(count, size=n)
        calls[f"by group, {count:,}"] = partial(cc.concordance_by_group, groups=groups)
    for option, column in options_for(data).items():
        for label in ("by period, ten", "by group, 2"):
            calls[f"{label}, with `{option}`"] = partial(calls[label], **{option: column})
    for label, call in calls.items():
        ours, bare = race(partial(call, time, event, risk=risk), peers.ours(data), tolerance=None)
        yield as_long(f"{label}, {size(n)} rows", ours, "a bare call", bare)

    time, event, _ = standard(500)
    by_column = rng.normal(size=(columns := settings.rows(20_000), 500))
    for order in "CF":
        matrix = by_column.T.copy(order)
        ours, peer = race(
            lambda matrix=matrix: cc.screen(time, event, survival=matrix)["estimate"],
            lambda: [fast_cindex.cindex(time, column, event) for column in by_column],
        )
        yield faster(f"`screen`, 500 by {size(columns)}, order {order}", ours, "fast-cindex", peer)
    models = dict(enumerate(by_column[:2000]))
    yield alone(
        f"`compare`, 500 by {size(len(models))}", partial(cc.compare, time, event, risk=models)
    )
