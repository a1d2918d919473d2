"""Folders, groups, skipped files and the text, on a log that a real JVM wrote."""

import gzip
import os
import re
import shlex
import subprocess

import pytest

from support import scenario
from support.jdks import system_jdk
from support.product import JAYWALK, jaywalk
from support.reports import explain, report_on
from support.texts import SAMPLES


def log_of(name, work):
    left = scenario.crash(scenario.build(scenario.SCENARIOS / name, system_jdk().home, work))
    left.core.unlink()
    return left.hs_err.read_text(encoding="utf-8", errors="replace")


@pytest.fixture(scope="module")
def jni_log(tmp_path_factory):
    return log_of("jni-crash", tmp_path_factory.mktemp("jni"))


@pytest.fixture(scope="module")
def memcpy_log(tmp_path_factory):
    return log_of("jni-memcpy", tmp_path_factory.mktemp("memcpy"))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def from_another_run(log):
    """As another patch release would write it: with another pid, other addresses and other offsets."""
    log = re.sub(r"pid=\d+", "pid=7", log).replace("0x00007f", "0x00007e")
    log = re.sub(r"\+0x([0-9a-f]+)", lambda match: f"+0x{int(match[1], 16) + 0x40:x}", log)
    return re.sub(r"\b(\d+\.0\.)\d+", r"\g<1>99", log)


def test_a_folder_is_searched_to_any_depth_and_grouped_with_the_largest_group_first(tmp_path, jni_log, memcpy_log):
    other = write(tmp_path / "a.log", memcpy_log)
    same = [write(tmp_path / "b" / "c" / "crash", jni_log), write(tmp_path / "d.txt", from_another_run(jni_log))]
    same.append(tmp_path / "e.gz")
    same[-1].write_bytes(gzip.compress(jni_log.encode()))
    groups = explain(tmp_path)["groups"]
    assert [group["paths"] for group in groups] == [list(map(str, same)), [str(other)]]


def test_what_cannot_be_read_is_listed_with_a_reason_and_costs_no_other_file(tmp_path, jni_log):
    write(tmp_path / "hs_err_pid1.log", jni_log)
    write(tmp_path / "notes.txt", "milk, eggs\n")
    write(tmp_path / "empty", "")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "to-pipe").symlink_to("pipe")
    (tmp_path / "loop").symlink_to(".")
    (tmp_path / "dangling").symlink_to("nowhere")
    findings = explain(tmp_path, tmp_path / "absent")
    assert [report["cause"] for report in findings["reports"]] == ["native-library"]
    reasons = {os.path.basename(entry["path"]): entry["reason"] for entry in findings["skipped"]}
    expected = {
        "notes.txt": "no kind",
        "empty": "empty",
        "pipe": "pipe",
        "to-pipe": "pipe",
        "loop": "link to a folder",
        "dangling": "No such file",
        "absent": "No such file",
    }
    assert reasons.keys() == expected.keys()
    assert all(word in reasons[name] for name, word in expected.items()), reasons


def test_with_nothing_to_explain_the_status_is_1_and_the_reason_is_on_standard_error(tmp_path):
    done = jaywalk("explain", tmp_path, status=1)
    assert (done.stdout, "holds no files" in done.stderr) == ("", True)
    assert len(explain(write(tmp_path / "notes.txt", "milk\n"), status=1)["skipped"]) == 1


def test_the_result_may_be_written_into_the_folder_that_is_searched(tmp_path, jni_log):
    write(tmp_path / "hs_err_pid1.log", jni_log)
    jaywalk("explain", "-o", tmp_path / "verdict.txt", tmp_path)
    verdict = (tmp_path / "verdict.txt").read_text()
    assert "libcodec.so" in verdict
    assert "Skipped" not in verdict


def test_a_console_header_joins_the_group_of_its_whole_log(tmp_path, memcpy_log):
    write(tmp_path / "console.txt", memcpy_log[: memcpy_log.index("-------")])
    assert report_on(tmp_path / "console.txt")["suspect"] is None
    write(tmp_path / "hs_err_pid1.log", memcpy_log)
    assert len(explain(tmp_path)["groups"]) == 1


def test_hostile_names_stay_text(tmp_path, jni_log):
    path = tmp_path / os.fsdecode(b"a\x1b[2J\xff.log")
    write(path, jni_log.replace('"worker"', '"\x1b]0;owned\x07"'))
    assert report_on(tmp_path)["crashed_thread"] == "\x1b]0;owned\x07"
    assert not re.search("[\x07\x1b]", jaywalk("explain", tmp_path).stdout)


def test_the_workaround_in_the_text_survives_a_shell(tmp_path):
    header = [
        "# A fatal error has been detected by the Java Runtime Environment:",
        "#  SIGSEGV (0xb) at pc=0x7f10, pid=5, tid=6",
        "# Problematic frame:",
        "# J 7 c2 a.B$C.<init>()V (9 bytes) @ 0x7f10",
    ]
    path = write(tmp_path / "console.txt", "\n".join(header))
    (line,) = (line for line in jaywalk("explain", path).stdout.splitlines() if "CompileCommand" in line)
    echoed = subprocess.check_output(["sh", "-c", f"printf %s {line}"], text=True)
    assert [echoed] == shlex.split(line) == ["-XX:CompileCommand=exclude,a.B$C::<init>"]


def test_memory_does_not_grow_with_the_snapshots_of_many_files(tmp_path, jni_log):
    def peak_kib(count):
        folder = tmp_path / str(count)
        first = write(folder / "0", jni_log)
        for number in range(1, count):
            os.link(first, folder / str(number))
        # The peak of a child of Python would start from Python's own.
        measure = ["/usr/bin/time", "-f", "%M", JAYWALK, "explain", "--format", "json", "-o", os.devnull, folder]
        environment = os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=0"}
        return int(subprocess.run(measure, capture_output=True, check=True, env=environment).stderr)

    assert peak_kib(1010) - peak_kib(10) < 20_000


def test_a_narrowed_snapshot_gets_a_verdict_with_a_warning(tmp_path):
    dump, part = SAMPLES / "thread_dump/jstack.txt", tmp_path / "part.json"
    jaywalk("stack", "--java-only", "--format", "json", "-o", part, dump)
    assert "left out of this snapshot" in jaywalk("explain", part).stdout
    assert "left out of this snapshot" not in jaywalk("explain", dump).stdout
