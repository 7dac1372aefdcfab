"""Each data library's ways, in a module of its own. Nothing else tells libraries apart.

A module is loaded when a value of its library is first seen, so none of them is ever imported for
a user who has not done so.
"""

import functools
import importlib
import sys

import numpy as np

from ..._types import Array
from .base import Library, LibraryCodes

__all__ = ["Library", "LibraryCodes", "library_of", "number_objects"]

_MODULE_OF_PACKAGE = {
    "pandas": "pandas",
    "polars": "polars",
    "pyarrow": "arrow",
    "torch": "torch",
    "duckdb": "duckdb",
    "_duckdb": "duckdb",
    "dask": "dask",
    "dask_expr": "dask",
}
_ANY_OTHER = Library()


def library_of(value: object) -> Library:
    kind: type = type(value)
    return _of_type(kind)


@functools.lru_cache(maxsize=1024)
def _of_type(kind: type) -> Library:
    for base in kind.__mro__:
        if module := _MODULE_OF_PACKAGE.get(str(base.__module__).partition(".")[0]):
            library: Library = importlib.import_module(f"{__name__}.{module}").LIBRARY
            return library
    return _ANY_OTHER


def number_objects(values: Array) -> Array:
    """An integer for each that is equal where they are, and negative if it is known to be null."""
    if values.dtype.kind == "O" and (pandas := sys.modules.get("pandas")) is not None:
        codes: Array = pandas.factorize(values)[0]  # Several times as quick as a dict.
        return codes
    items = values.tolist()
    code_of = {item: code for code, item in enumerate(dict.fromkeys(items))}
    return np.fromiter(map(code_of.__getitem__, items), np.int64, len(items))
