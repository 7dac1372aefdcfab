"""Harrell's C and CPE for a Dask frame (extra `dask`), without gathering its rows."""

from ._concordance import concordance
from ._cpe import cpe

__all__ = ["concordance", "cpe"]
