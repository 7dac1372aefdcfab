"""Drop-in replacements for other packages' functions. Those packages are not imported."""

from . import lifelines, sksurv

__all__ = ["lifelines", "sksurv"]
