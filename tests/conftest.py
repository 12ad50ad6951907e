import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# A shell's background job ignores Ctrl-C, which the tests of interruption send.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def outside_data():
    """Find a file that the project may not hold a copy of, or skip the test."""

    def find(name):
        path = Path(os.environ.get("PYTIDYCV_DATA", "")) / name
        if not path.exists():
            pytest.skip(f"{name} may not be bundled: set PYTIDYCV_DATA to the folder that holds it")
        return path

    return find
