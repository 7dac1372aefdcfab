"""Statistics of a Dask frame (extra `dask`), without gathering its rows."""

from ._concordance import concordance
from ._cpe import cpe
from ._tabulate import CountTable, tabulate

__all__ = ["CountTable", "concordance", "cpe", "tabulate"]
