"""Tables that are not in memory yet: queries and Arrow streams."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

from .._extras import require
from .tables import column_names, is_from, no_column_error, refuse_repeated

# A list there may be the labels themselves.
_LABEL_KEYWORDS = ("event", "strata", "cluster", "groups")
COLLECT = "collect it into one table first, as with .collect() or .to_arrow_table()"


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
    named = {}
    for keyword, given in arguments.items():
        for name in _names(given, keyword):
            if name not in columns:
                is_label = keyword in _LABEL_KEYWORDS and not isinstance(given, str)
                raise (
                    _beside_error(keyword) if is_label else no_column_error(keyword, name, columns)
                )
            refuse_repeated(keyword, name, columns)
            named[name] = columns.index(name)
    return named


def _names(given: Any, keyword: str) -> Iterator[str]:
    if isinstance(given, str):
        yield given
    elif isinstance(given, Mapping):
        for each in given.values():
            yield from _names(each, keyword)
    elif isinstance(given, list | tuple) or is_from(given, "pandas", "Index"):
        for each in given:
            yield from _names(each, keyword)
    elif given is not None:
        raise _beside_error(keyword)


def _beside_error(keyword: str) -> TypeError:
    return TypeError(
        f"{keyword} does not name columns of data, which is a query or a stream whose rows can "
        f"come in another order at each read: make it a column of the query, or {COLLECT}"
    )
