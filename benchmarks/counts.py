"""What `counts=` costs beside `weights=`."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from .strata import KINDS, calls_on
from .timing import Settings, header, race, row


def run(settings: Settings) -> Iterator[str]:
    yield header("call", *KINDS)
    n = settings.rows(1e6)
    counts = np.random.default_rng(2).geometric(1e-3, n)
    kinds = [calls_on(kind, n) for kind in KINDS]
    for name in kinds[0]:
        races = (
            race(
                *(partial(calls[name], **{way: counts}) for way in ("counts", "weights")),
                tolerance=None,
            )
            for calls in kinds
        )
        yield row(f"`{name}`", *(f"{ours.seconds / other.seconds:.2f}" for ours, other in races))
