"""A public function's arguments, as its caller typed them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .sources import is_source, read_source


class Call(dict[str, Any]):
    """Errors speak of these arguments alone, so that their advice works in this function.

    A public function starts with `Call(locals())`. One that spells an argument in its own way, as
    the drop-ins do, gives that spelling in `names`. An argument that it lacks reads as None.
    """

    def __init__(self, arguments: Mapping[str, Any], names: Mapping[str, str] | None = None):
        super().__init__(arguments)
        self._names = names or {}
        self.reads_source = (data := self.get("data")) is not None and is_source(data)
        if self.reads_source:
            self["data"] = read_source(data, self)

    if TYPE_CHECKING:

        def __getitem__(self, keyword: str) -> Any: ...

    else:
        __getitem__ = dict.get

    def takes(self, keyword: str) -> bool:
        return keyword in self

    def name(self, keyword: str) -> str:
        return self._names.get(keyword, keyword)
