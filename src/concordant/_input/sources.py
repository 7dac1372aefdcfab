"""Tables that are not in memory yet: queries and Arrow streams."""

from collections.abc import Iterator, Mapping

from .._types import Columns, Frame
from .libraries import library_of
from .tables import no_column_error, refuse_repeated

# A list there may be the labels themselves.
_LABEL_KEYWORDS = ("event", "strata", "cluster", "groups")
COLLECT = "collect it into one table first, as with .collect() or .to_arrow_table()"


def read_source(data: Frame, arguments: Mapping[str, Columns]) -> Frame:
    """The columns that the arguments name, in one read: a second might give another order."""
    return library_of(data).read_query(data, lambda columns: _named(columns, arguments))


def _named(columns: list[str], arguments: Mapping[str, Columns]) -> dict[str, int]:
    """The source's columns that the call uses, with their places."""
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


def _names(given: Columns, keyword: str) -> Iterator[str]:
    given = library_of(given).as_names(given)
    if isinstance(given, str):
        yield given
    elif isinstance(given, Mapping):
        for each in given.values():
            yield from _names(each, keyword)
    elif isinstance(given, list | tuple):
        for each in given:
            yield from _names(each, keyword)
    elif given is not None:
        raise _beside_error(keyword)


def _beside_error(keyword: str) -> TypeError:
    return TypeError(
        f"{keyword} does not name columns of data, which is a query or a stream whose rows can "
        f"come in another order at each read: make it a column of the query, or {COLLECT}"
    )
