"""Tables that are not in memory yet: queries and Arrow streams."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

from .._extras import require
from .tables import column_names, is_from, no_column_error

_COLUMN_KEYWORDS = (
    *("time", "event", "risk", "survival", "weights", "entry", "linear_predictor"),
    *("covariates", "censoring_covariates", "strata", "cluster", "groups"),
)
# A list there may be the labels themselves.
_LABEL_KEYWORDS = ("event", "strata", "cluster", "groups")


def is_source(data: Any) -> bool:
    if is_from(data, "polars", "LazyFrame") or is_from(data, "duckdb", "DuckDBPyRelation"):
        return True
    return hasattr(type(data), "__arrow_c_stream__") and column_names(data) is None


def read_source(data: Any, arguments: Mapping[str, Any]) -> Any:
    """The columns that the arguments name, in one read: a second might give another order."""
    if is_from(data, "polars", "LazyFrame"):
        names = _named(data.collect_schema().names(), arguments)
        return data.select(map(sys.modules["polars"].nth, names.values())).collect()
    arrow = require("pyarrow", "arrow", "pyarrow")
    if is_from(data, "duckdb", "DuckDBPyRelation"):
        places = _named(data.columns, arguments).values()
        data = data.project(", ".join(f"#{place + 1}" for place in places)) if places else data
    reader = arrow.RecordBatchReader.from_stream(data)
    wanted = list(_named(reader.schema.names, arguments))
    schema = arrow.schema(map(reader.schema.field, wanted))
    return arrow.Table.from_batches((batch.select(wanted) for batch in reader), schema)


def _named(columns: list[str], arguments: Mapping[str, Any]) -> dict[str, int]:
    """Those of the source's columns that the call uses, with their places."""
    places, named = {name: place for place, name in enumerate(columns)}, {}
    for keyword in _COLUMN_KEYWORDS:
        given = arguments.get(keyword)
        for name in _texts(given):
            if name in places:
                named[name] = places[name]
            elif keyword not in _LABEL_KEYWORDS or isinstance(given, str):
                raise no_column_error(keyword, name, columns)
    return named


def _texts(given: Any) -> Iterator[str]:
    if isinstance(given, str):
        yield given
    elif isinstance(given, Mapping):
        for each in given.values():
            yield from _texts(each)
    elif isinstance(given, list | tuple) or is_from(given, "pandas", "Index"):
        yield from (each for each in given if isinstance(each, str))
