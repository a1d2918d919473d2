"""These tests need the guest that tests/aarch64/run prepares, and are not collected without it."""

import os

collect_ignore_glob = [] if "JAYWALK_AARCH64" in os.environ else ["test_*.py"]


def pytest_configure(config):
    config.addinivalue_line("markers", "long: left out of the short form")
