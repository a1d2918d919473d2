"""The limits of `bisect`."""

import json
import sys
import time
from pathlib import Path

import pytest

from support.bisecting import script
from support.capped import KIB, capped
from support.jdks import system_jdk
from support.product import BUILD, ROOT


def search(*arguments):
    return json.loads(capped("bisect", "--format", "json", *arguments, status=None, seconds=60).stdout)


def bisect(*arguments):
    result = search(*arguments)
    return result["verdict"], result["runs"]


def test_bisect_runs_256_jobs_and_gives_up_after_300_runs_with_no_failure():
    verdict, runs = bisect("--jobs", 256, "--", "true")
    assert (verdict, runs >= 300) == ("no-failure", True)
    assert "--jobs" in capped("bisect", "--jobs", 257, "--", "true", status=2).stderr


@pytest.mark.dear
def test_bisect_gives_up_after_600_runs_with_one_failure(tmp_path):
    """The first run starts a JVM, since a command without one is given up at once."""
    fail = f": >{tmp_path}/failed; {system_jdk().tool('java')} -version; exit 1"
    once = script(tmp_path / "test", f"[ -e {tmp_path}/failed ] || {{ {fail}; }}")
    assert bisect("--", once) == ("inconclusive", 600)


@pytest.mark.parametrize(("needed", "named"), [(16, 16), (17, 0)])
def test_16_methods_that_must_be_compiled_together_are_named(needed, named):
    result = json.loads(capped("all", needed, 1, 1, program=BUILD / "tests" / "tool_simulate").stdout)
    assert (result["verdict"], result["methods"]) == ("jit", named)
    assert result["grade"] != "wrong"
    assert result["workaround"]
    assert named or "demo." not in result["workaround"]


@pytest.mark.parametrize(
    ("line", "pattern", "is_matched"),
    [
        pytest.param("<" + "x" * (16 * KIB - 3) + ">", "<x*>", True, id="whole"),
        pytest.param("<" + "x" * (16 * KIB - 2) + ">", "<x*>", False, id="in-pieces"),
        pytest.param("x" * (15 * KIB - 1) + "<" + "x" * (KIB - 1) + ">", "<x*>", True, id="across-the-cut"),
    ],
)
def test_fail_on_sees_16383_bytes_of_a_line_at_once(saved, line, pattern, is_matched):
    result = search("--max-runs", 1, "--fail-on", pattern, "--", "cat", saved(line + "\n"))
    assert bool(result["failure"]) == is_matched


@pytest.mark.dear
@pytest.mark.parametrize(("first_run", "patience"), [(0, 60), (0.4, 80)])
def test_a_run_that_hangs_is_ended_and_not_counted(tmp_path, first_run, patience):
    """The first run that should pass, which is under -Xnoaot, hangs instead."""
    hung, java = tmp_path / "hung", ROOT / "tests" / "bisect" / "simulated_openj9.py"
    hangs_once = f"""
        [ -e {tmp_path}/began ] || {{ : >{tmp_path}/began; sleep {first_run}; }}
        {sys.executable} -S {java} aot || exit
        [ -e {hung} ] || {{ echo $$ >{hung}; exec sleep 800; }}"""
    began = time.monotonic()
    result = search("--", script(tmp_path / "test", hangs_once))
    assert patience <= time.monotonic() - began < 800
    assert (result["verdict"], result["methods"]) == ("jit", ["demo.Sum.of"])
    assert any(line.startswith("With -Xnoaot, none of") for line in result["evidence"])
    assert not Path(f"/proc/{int(hung.read_text())}").exists()
