"""DuckDB."""

from collections.abc import Callable

from ..._types import Frame
from .base import Library


class DuckDB(Library):
    def read_query(self, data: Frame, wanted: Callable[[list[str]], dict[str, int]]) -> Frame:
        if positions := wanted(data.columns).values():
            data = data.project(", ".join(f"#{position + 1}" for position in positions))
        return super().read_query(data, wanted)


LIBRARY = DuckDB()
