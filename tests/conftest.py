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
def two_buckets():
    usual = _core.swap_max_buckets(2)
    yield
    _core.swap_max_buckets(usual)
