import pytest


@pytest.fixture
def saved(tmp_path):
    """saved(content) gives a file that holds it."""

    def save(content):
        path = tmp_path / "input"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
