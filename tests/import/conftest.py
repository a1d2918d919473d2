import pytest

from support.texts import snapshots_in


@pytest.fixture
def read(tmp_path):
    """read(text) gives the one snapshot that the text holds."""

    def read_one(content):
        (snapshot,) = snapshots_in(content, tmp_path)
        return snapshot

    return read_one
