"""Imports optional dependencies where they are used."""

import importlib

from ._types import Foreign


def require(module: str, extra: str, package: str) -> Foreign:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f'this needs {package}: run pip install "{package}", or in a checkout of '
            f'concordant pip install ".[{extra}]"'
        ) from error
