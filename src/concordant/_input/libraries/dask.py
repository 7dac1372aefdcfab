"""Dask, which only `concordant.distributed` takes."""

from .base import Library


class Dask(Library):
    def refuse_if_lazy(self, name: str) -> None:
        raise TypeError(
            f"{name} is a Dask collection, whose rows need not line up between reads: compute() "
            "the whole frame first, or use concordant.distributed"
        )


LIBRARY = Dask()
