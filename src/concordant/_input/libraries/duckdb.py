"""DuckDB."""

from collections.abc import Callable

import duckdb

from ..._extras import require
from ..._types import Frame
from .base import Library


class DuckDB(Library):
    def is_query(self, data: Frame) -> bool:
        return isinstance(data, duckdb.DuckDBPyRelation)

    def read_query(self, data: Frame, wanted: Callable[[list[str]], dict[str, int]]) -> Frame:
        if positions := wanted(data.columns).values():
            data = data.project(", ".join(f"#{position + 1}" for position in positions))
        require("pyarrow", "arrow", "pyarrow")
        return data.to_arrow_table()  # DuckDB 1.0 has no Arrow stream, and pyarrow refuses 1.1.0's.


LIBRARY = DuckDB()
