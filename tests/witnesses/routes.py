"""The routes of cpp/routes.hpp, by name."""

from concordant import _core

ROUTES = list(_core.Route.__members__)


def taken():
    """Since the last call."""
    return {each.name for each in _core.routes_taken()}
