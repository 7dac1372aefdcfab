"""Why a stratum's estimate is NaN, as far as its cell tells."""

import numpy as np

from .._types import Array, Flags


def explain_cells(cells: Array, n: Array, otherwise: str) -> Array:
    """Text for each, blank where it has an estimate. `n` has its stratum's rows."""
    fields = cells.dtype.names or ()
    causes: dict[str, Flags] = {"no row is left": n == 0}
    if "is_followed" in fields:
        causes |= {
            "rows cannot be weighted up to the horizon": cells["lacks_weights"],
            "no one is followed to the horizon": ~cells["is_followed"],
            "no case by the horizon": cells["n_cases"] == 0,
            "no control at the horizon": cells["n_controls"] == 0,
        }
    if "n_events" in fields:
        causes["no event"] = cells["n_events"] == 0
    if "n_events_to_tau" in fields:
        causes["no event up to tau that can be weighted"] = cells["n_events_to_tau"] == 0
    conditions = np.broadcast_arrays(~np.isnan(cells["estimate"]), *causes.values())
    first = np.select(conditions, range(len(conditions)), len(conditions))
    return np.array(["", *causes, otherwise], object)[first, ...]
