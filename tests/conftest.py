import pytest
from hypothesis import HealthCheck, settings

from concordant import _core

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def portable():
    """Call it to switch the vector code off for the rest of the test."""
    yield lambda: _core.force_portable(True)
    _core.force_portable(False)


@pytest.fixture
def force_route():
    """Call it with a route's name to take no other short cut for the rest of the test."""
    _core.routes_taken()
    yield lambda name: _core.force_route(name and getattr(_core.Route, name))
    _core.force_route(None)


@pytest.fixture
def two_buckets():
    usual = _core.swap_max_buckets(2)
    yield
    _core.swap_max_buckets(usual)
