"""Why a stratum's estimate is NaN, as far as its record tells."""

import numpy as np

from .._types import Array, Flags


def explain_records(records: Array, n: Array, otherwise: str) -> Array:
    """Text for each, blank where it has an estimate. `n` has its stratum's rows."""
    fields = records.dtype.names or ()
    causes: dict[str, Flags] = {"no row is left": n == 0}
    if "is_followed" in fields:
        causes |= {
            "rows cannot be weighted up to the horizon": records["lacks_weights"],
            "no one is followed to the horizon": ~records["is_followed"],
            "no case by the horizon": records["n_cases"] == 0,
            "no control at the horizon": records["n_controls"] == 0,
        }
    if "n_events" in fields:
        causes["no event"] = records["n_events"] == 0
    if "n_events_to_tau" in fields:
        causes["no event up to tau that can be weighted"] = records["n_events_to_tau"] == 0
    conditions = np.broadcast_arrays(~np.isnan(records["estimate"]), *causes.values())
    first = np.select(conditions, range(len(conditions)), len(conditions))
    return np.array(["", *causes, otherwise], object)[first, ...]
