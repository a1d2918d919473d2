"""Real JVMs in awkward places and states, through `jaywalk stack`."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import scenario
from support.jdks import system_jdk
from support.processes import state_of, wait_until
from support.product import assert_in_order, stack, thread_named
from support.subject import compile_library


def assert_as_described(snapshot, spec):
    thread = thread_named(snapshot, spec["thread"])
    assert_in_order(thread, spec["frames"])
    assert thread["complete"]


def test_a_sigstopped_jvm_gives_its_stacks_and_stays_stopped(launch):
    jvm = launch(system_jdk(), "jni-sandwich")
    os.kill(jvm.pid, signal.SIGSTOP)
    tids = [int(name) for name in os.listdir(f"/proc/{jvm.pid}/task")]
    wait_until(lambda: all(state_of(tid) == "T" for tid in tids))
    assert_as_described(stack(jvm.pid), jvm.program.spec)
    wait_until(lambda: all(state_of(tid) == "T" for tid in tids))


def test_a_thread_in_uninterruptible_sleep_gives_its_stack(subject):
    tid = subject.start("vfork", "D")
    thread = next(each for each in stack(subject.pid)["threads"] if each["tid"] == tid)
    assert "vfork" in thread["frames"][0]["name"]
    assert state_of(tid) == "D"


def test_a_jni_library_that_was_upgraded_since_the_start_is_still_walked_through(launch):
    jvm = launch(system_jdk(), "jni-sandwich")
    compile_library(jvm.program.work / "libsandwich.so", "another library")
    exported = [name for name in jvm.program.spec["frames"] if name.startswith(("Java_", "demo."))]
    assert_as_described(stack(jvm.pid), jvm.program.spec | {"frames": exported})


@pytest.mark.jdks(17)
def test_class_metadata_that_a_core_leaves_out_comes_from_the_cds_archive(jdk, launch, tmp_path):
    archive = tmp_path / "classes.jsa"
    options = ["-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0", f"-XX:SharedArchiveFile={archive}"]
    shutil.copy(jdk.libjvm().with_name("classes.jsa"), archive)
    jvm = launch(jdk, "jni-sandwich", [*options, "-Xshare:on"])
    Path(f"/proc/{jvm.pid}/coredump_filter").write_text("0x33")  # The kernel's default, which HotSpot widens.
    jvm.process.send_signal(signal.SIGSYS)
    jvm.process.wait()
    (core,) = jvm.program.work.glob("core*")
    assert_as_described(stack(core), jvm.program.spec)
    shutil.copy(jdk.libjvm().with_name("classes_nocoops.jsa"), archive)
    assert stack(core)["missing_files"] == [str(archive)]


def test_copying_exactly_the_missing_files_makes_a_core_from_elsewhere_whole(build, tmp_path):
    program = build(
        system_jdk(),
        "jni-crash",
        ["-XX:+UnlockDiagnosticVMOptions", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:-DumpPrivateMappingsInCore"],
    )
    core, root = scenario.crash(program).core, tmp_path / "root"
    root.mkdir()
    for _ in range(3):
        for path in stack("--sysroot", root, core)["missing_files"]:
            subprocess.run(["cp", "--parents", path, root], check=True)
    (program.work / "libcodec.so").unlink()
    snapshot = stack("--sysroot", root, core)
    assert (snapshot["missing_files"], snapshot["warnings"]) == ([], [])
    assert_as_described(snapshot, program.spec)
    assert not list(root.rglob("libjimage.so"))
