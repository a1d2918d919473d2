"""Real JVMs that are alive: stuck, or healthy."""

import signal
import subprocess

import pytest

from support.jdks import system_jdk
from support.jvm_tools import jstack
from support.reports import report_on

DEADLOCKS = ["deadlock-monitors", "deadlock-monitor-lock", "deadlock-monitor-mutex", "deadlock-class-init"]


@pytest.mark.parametrize("name", DEADLOCKS)
def test_a_deadlock_is_named_with_where_each_thread_waits(launch, name):
    running = launch(system_jdk(), name)
    spec = running.program.spec
    report = report_on(running.pid)
    assert report["cause"] == "deadlock"
    assert [sorted(cycle) for cycle in report["deadlocks"]] == [sorted(spec["deadlock"])]
    method = next(frame for frame in spec["frames"] if frame.startswith("demo."))
    assert any(f'"{spec["thread"]}" waits in {method}' in line for line in report["evidence"])


def test_a_deadlock_has_one_signature_live_in_jstacks_dump_and_in_the_core_of_a_kill(launch, tmp_path):
    running = launch(system_jdk(), "deadlock-monitors")
    dump = tmp_path / "threads.txt"
    dump.write_text(jstack(running.jdk, running.pid))
    live = report_on(running.pid)
    running.process.send_signal(signal.SIGABRT)
    running.process.wait(120)
    (core,) = running.program.work.glob("core*")
    for report in (report_on(dump), report_on(core)):
        assert (report["cause"], report["signature"]) == ("deadlock", live["signature"])


def test_the_thread_that_holds_up_a_safepoint_is_named(launch):
    report = report_on(launch(system_jdk(), "safepoint-stall").pid)
    assert report["cause"] == "safepoint-stall"
    assert '"cruncher"' in report["summary"]
    assert report["suspect"] == "demo.Stall.crunch"
    assert report["workaround"] == ["-XX:+UseCountedLoopSafepoints"]


def test_a_vm_that_aborts_on_a_safepoint_timeout_names_the_late_thread(build):
    timeout = ["-XX:+SafepointTimeout", "-XX:SafepointTimeoutDelay=2000"]
    abort = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+AbortVMOnSafepointTimeout", "-XX:-CreateCoredumpOnCrash"]
    program = build(system_jdk(), "safepoint-stall", timeout + abort)
    subprocess.run(program.command, cwd=program.work, capture_output=True, timeout=120, check=False)
    (log,) = program.work.glob("hs_err_pid*.log")
    report = report_on(log)
    assert (report["cause"], report["suspect"]) == ("safepoint-stall", "demo.Stall.crunch")


def test_a_busy_jvm_that_collects_all_the_time_is_not_taken_for_a_stalled_one(launch):
    running = launch(system_jdk(), "busy", ["-Xmn2m"])
    assert {report_on(running.pid)["cause"] for _ in range(10)} == {"none"}
