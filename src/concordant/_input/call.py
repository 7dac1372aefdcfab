"""A public function's arguments, as its caller typed them."""

from collections.abc import Mapping
from typing import Any


class Call:
    """Errors speak of these arguments alone, so that their advice works in this function.

    A public function starts with `Call(locals())`. One that spells an argument in its own way, as
    the drop-ins do, gives that spelling in `names`.
    """

    def __init__(self, arguments: Mapping[str, Any], names: Mapping[str, str] | None = None):
        self.arguments = dict(arguments)
        self._names = names or {}

    def __getitem__(self, keyword: str) -> Any:
        """None if the function has no such argument."""
        return self.arguments.get(keyword)

    def takes(self, keyword: str) -> bool:
        return keyword in self.arguments

    def name(self, keyword: str) -> str:
        return self._names.get(keyword, keyword)
