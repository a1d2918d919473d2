"""The limits of the HTML page's pictures, in a real browser."""

import os
import re
import subprocess

import pytest

from support.capped import capped
from support.shapes import TITLE, at, chain_of_waits, each, thread

pytestmark = pytest.mark.dear


@pytest.fixture
def drawn(saved, tmp_path):
    """drawn(dump) gives the page's elements, once its script has run."""

    def draw(dump):
        page = tmp_path / "page.html"
        capped("stack", "--format", "html", "-o", page, saved(dump))
        command = [os.environ.get("JAYWALK_CHROMIUM", "chromium"), "--headless", "--disable-gpu", "--no-first-run"]
        command += ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        done = subprocess.run([*command, "--dump-dom", page.as_uri()], capture_output=True, timeout=240, check=True)
        return re.search(r"<main>.*</main>", done.stdout.decode(), re.DOTALL)[0]

    return draw


@pytest.mark.parametrize("count", [300, 301])
def test_300_waiting_threads_are_drawn(drawn, count):
    page = drawn(chain_of_waits(count))
    assert (page.count("<rect"), "Only the first 300" in page) == (300, count > 300)


@pytest.mark.parametrize("depth", [200, 201])
def test_200_levels_of_the_flame_graph_are_drawn(drawn, depth):
    assert ("click to go deeper" in drawn(TITLE + thread(0, each(depth - 1, at)))) == (depth > 200)
