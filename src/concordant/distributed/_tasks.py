"""What is asked of Dask: tasks on partitions, sums of their results, and a shuffle of blocks."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np

from .. import _core
from .._extras import require
from .._types import Array, Foreign, Frame, Value

Task: TypeAlias = Foreign
"""A value that Dask has yet to compute."""

_AT_A_TIME = 8
# Dask's settings belong to the process. Two threads at once would restore each other's change.
_SETTING = threading.RLock()


def dask_module(name: str) -> Foreign:
    return require(name, "dask", "dask[dataframe,distributed]")


def task(function: Callable[..., object], *arguments: object) -> Task:
    delayed = dask_module("dask").delayed
    return delayed(function, traverse=False)(*arguments)


def shared(value: object) -> Task:
    """For an argument of many tasks, which is then sent once and not searched for tasks."""
    return dask_module("dask").delayed(value, traverse=False)


def compute(*tasks: Task) -> list[Value]:
    return list(dask_module("dask").compute(*tasks, optimize_graph=False))


@contextmanager
def _as_partitioned() -> Iterator[None]:
    """Where few of their columns are read, Dask would join files, and copy every row for that."""
    with _SETTING, dask_module("dask").config.set({"optimization.tune.active": False}):
        yield


def optimised(frame: Frame) -> Frame:
    """An optimised frame has the same partitions in every read."""
    with _as_partitioned():
        return frame.optimize(fuse=False)


def partitions_of(frame: Frame) -> list[Task]:
    with _as_partitioned():
        return list(frame.to_delayed())


def on_partitions(frame: Frame, function: Callable[[Frame, int], object]) -> list[Task]:
    """The function takes a partition and its number."""
    return partitions_of(_mapped(frame, function, ("result", object)))


def _mapped(frame: Frame, function: Callable[[Frame, int], object], meta: object) -> Frame:
    def numbered(partition: Frame, partition_info: Mapping[str, int] | None = None) -> object:
        assert partition_info is not None
        return function(partition, partition_info["number"])

    return frame.map_partitions(
        numbered, meta=meta, enforce_metadata=False, transform_divisions=False, clear_divisions=True
    )


def in_batches(parts: list[Task], combine: Callable[[list[Value]], object]) -> list[Task]:
    return [task(combine, parts[at : at + _AT_A_TIME]) for at in range(0, len(parts), _AT_A_TIME)]


def summed(parts: list[Task], add: Callable[[list[Value]], object]) -> Task:
    """A few at a time, so that no worker holds them all."""
    while len(parts) > 1:
        parts = in_batches(parts, add)
    return parts[0]


def pack(ranges: Array, count: int, columns: Mapping[str, Array], note: bytes = b"") -> Frame:
    """A frame with one row for each range, whose block holds the values of all its rows. The note
    goes to the first range."""
    pandas, arrow = dask_module("pandas"), dask_module("pyarrow")
    packed, starts = _core.pack(ranges, count, list(columns.values()))
    offsets = starts * sum(each.itemsize for each in columns.values())
    buffers = [None, arrow.py_buffer(offsets), arrow.py_buffer(packed)]
    blocks = arrow.Array.from_buffers(arrow.large_binary(), count, buffers)
    notes = arrow.array([note] + [b""] * (count - 1), arrow.large_binary())
    wrap = pandas.arrays.ArrowExtensionArray
    table = {"range": np.arange(count), "block": wrap(blocks), "note": wrap(notes)}
    return pandas.DataFrame(table, copy=False)


def exchange(frame: Frame, packer: Callable[[Frame, int], Frame], count: int) -> Frame:
    """A partition for each range. Unlike a hash, divisions never put two in one."""
    packed = _mapped(frame, packer, pack(np.empty(0, np.uint32), 1, {}).iloc[:0])
    return packed.set_index("range", divisions=list(range(count + 1)))


def unpack(blocks: Frame, types: Mapping[str, "np.dtype[np.generic]"]) -> dict[str, Array]:
    """The columns that were packed, which had these types."""
    row = np.dtype(list(types.items()))
    arrow = dask_module("pyarrow")
    parts = [np.frombuffer(each.as_buffer(), row) for each in arrow.array(blocks["block"])]
    return {name: np.concatenate([each[name] for each in parts]) for name in types}
