"""Outcomes that other libraries pack into one argument."""

import numpy as np

from .._types import Array, Column, Flags, Frame
from .containers import to_numpy
from .libraries import library_of
from .numbers import ordered
from .rows import read_numbers
from .tables import column_names, listing, look_up


def split_outcome(y: Frame, name: str, other_way: str = "") -> tuple[Column, Column]:
    """(time, event) from two named columns: "time" and "event", or a bool one and another."""
    library_of(y).refuse_if_lazy(name)
    names = column_names(y)
    if names is None:
        raise TypeError(
            f"{name} must be a structured array or a frame with a time and an event column; got "
            f"{type(y).__name__}"
        )
    if {"time", "event"} <= set(names):
        return look_up("time", name, y), look_up("event", name, y)
    if len(names) == 2:
        is_flag = [to_numpy(look_up(each, name, y), name)[0].dtype.kind == "b" for each in names]
        if sum(is_flag) == 1:
            return y[names[is_flag.index(False)]], y[names[is_flag.index(True)]]
    raise ValueError(
        f"{name} has the columns {listing(names)}, and which are time and event is unclear: give "
        f'two of which one is bool, or call them "time" and "event"{other_way}'
    )


def split_signed(labels: Column, name: str) -> tuple[Array, Flags]:
    """XGBoost's coding: a positive time is an event, a negative one is censored."""
    rows = read_numbers({name: labels})
    rows.finite(name)
    values = ordered(rows.columns[name], name)
    if values.size and values.min() >= 0 and values.max() <= 2 and np.isin(values, (0, 1, 2)).all():
        raise ValueError(
            f"{name} holds only {listing(np.unique(values).astype(int).tolist())}, as event codes "
            "do, but must hold times that are negative where censored. If the model trains on "
            "event codes, score it against an Outcome, as docs/model-selection.md shows"
        )
    return np.abs(values), values > 0
