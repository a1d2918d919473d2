"""The cores of JVMs that crashed."""

import json
import re
import subprocess

import pytest

from support import scenario
from support.product import assert_in_order, stack
from support.truth import assert_matches_spec


def spec_of(name, jdk):
    return scenario.load(scenario.SCENARIOS / name, jdk.version)


def assert_crash_is_whole(snapshot, spec):
    assert_matches_spec(snapshot, spec)
    crashed = snapshot["threads"][0]
    assert (crashed["name"], crashed["crashed"], crashed["stop_reason"]) == (spec["thread"], True, None)
    assert snapshot["crash"]["signal"] == spec["signal"]


@pytest.mark.parametrize("name", ["native-stack-overflow", "compiler-stack-overflow", "mmap-truncated"])
def test_the_crashed_thread_comes_first_and_reaches_its_root(jdk, crash, name):
    assert_crash_is_whole(stack(crash(jdk, name).core), spec_of(name, jdk))


def test_a_jni_crash_runs_through_the_signal_handler_to_the_fault_that_hs_err_names(jdk, crash):
    remains = crash(jdk, "jni-crash")
    snapshot = stack(remains.core)
    assert_crash_is_whole(snapshot, spec_of("jni-crash", jdk))
    frames = snapshot["threads"][0]["frames"]
    assert_in_order(snapshot["threads"][0], ["abort", "VMError::report_and_die", "parse_header"])
    fault = frames[[frame["kind"] for frame in frames].index("signal") + 1]
    assert (fault["name"], fault["file"], fault["line"]) == ("parse_header", "codec.c", 16)
    assert int(fault["pc"], 16) == int(re.search(r"at pc=(\w+)", remains.hs_err.read_text())[1], 16)
    assert [frame["name"] for frame in frames if frame["locks"]] == ["demo.Codec.drain"]
    library = next(module for module in snapshot["modules"] if module["name"] == "libcodec.so")
    assert f"Build ID: {library['build_id']}\n" in subprocess.check_output(
        ["readelf", "-n", library["path"]], text=True
    )


@pytest.mark.jdks(21)
def test_a_crash_beneath_two_upcalls_reaches_the_root(jdk, crash):
    assert_crash_is_whole(stack(crash(jdk, "ffm-upcall-crash").core), spec_of("ffm-upcall-crash", jdk))


@pytest.mark.jdks(8, 8)
def test_classes_that_a_core_leaves_out_are_read_from_the_cds_archive(jdk, launch, tmp_path):
    """The cores of the later JDKs hold the archive's pages."""
    archive = tmp_path / "own.jsa"
    flags = ["-XX:+UnlockDiagnosticVMOptions", f"-XX:SharedArchiveFile={archive}", "-Xmx64m"]
    subprocess.run([jdk.tool("java"), "-Xshare:dump", *flags], check=True, capture_output=True)
    core = launch(jdk, "jni-sandwich", [*flags, "-Xshare:on"]).kill_for_core()
    assert "java.lang.Thread.run" in json.dumps(stack(core))

    archive.unlink()
    without = stack(core)
    assert "java.lang.Thread.run" not in json.dumps(without)
    assert any(str(archive) in warning for warning in without["warnings"])
