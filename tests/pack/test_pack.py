"""A bundle shows what its original showed, is small, and holds nothing that it should not."""

import gzip
import json
import os
import pty
import shutil
import stat
import subprocess
import sys
import tarfile

import pytest

from support.jdks import system_jdk
from support.processes import state_of, wait_until
from support.product import BUILD, JAYWALK, assert_in_order, jaywalk, stack, thread_named
from support.subject import compile_library, needs_root

MIB = 1 << 20


def pack(what, bundle, *flags):
    jaywalk("pack", *flags, "-o", bundle, what)
    return bundle


def verdict(path):
    report = json.loads(jaywalk("explain", "--format", "json", path).stdout)["reports"][0]
    return report | {"path": None, "source": None}


def walks(snapshot):
    """Without the source lines and inlining of native code, for which a bundle holds no debug info."""

    def frames(thread):
        return [
            (frame["kind"], frame["name"], frame["pc"], frame["line"] if frame["kind"] == "java" else None)
            for frame in thread["frames"]
            if frame["kind"] == "java" or not frame["inlined"]
        ]

    return [(each["tid"], each["name"], each["state"], each["complete"], frames(each)) for each in snapshot["threads"]]


def assert_walks_again(bundle):
    again = subprocess.run([BUILD / "tests/tool_rewalk", bundle], capture_output=True, check=True).stdout
    assert walks(json.loads(again)) == walks(stack(bundle))


def test_a_crash_reads_the_same_from_its_bundle_with_the_files_gone(jdk, crash, tmp_path):
    core = crash(jdk, "jni-crash").core
    original, explained = stack(core), verdict(core)
    bundle = pack(core, tmp_path / "crash.tar.gz")
    shutil.rmtree(core.parent)
    assert stack(bundle) == original | {"source": "bundle", "time": stack(bundle)["time"]}
    assert verdict(bundle) == explained
    assert explained["top_frame"] == "parse_header"
    assert_walks_again(bundle)
    assert bundle.stat().st_size < MIB
    assert stat.S_IMODE(bundle.stat().st_mode) == 0o600


def test_a_live_jvms_bundle_holds_neither_heap_nor_environment(jdk, launch, tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", "marker-in-the-environment")
    jvm = launch(jdk, "private-data")
    bundle = pack(jvm.pid, tmp_path / "live.tar.gz")
    assert_in_order(thread_named(stack(bundle), jvm.program.spec["thread"]), jvm.program.spec["frames"])
    assert_walks_again(bundle)
    content = gzip.decompress(bundle.read_bytes())
    assert b"demo.Vault" in content
    assert b"marker-in-the" not in content


@needs_root
def test_a_bundle_reads_the_same_with_no_jdk(crash, tmp_path):
    core = crash(system_jdk(), "jni-crash").core
    bundle = pack(core, tmp_path / "crash.tar.gz")
    hide = f'mount -t tmpfs none {system_jdk().home} && mount -t tmpfs none {core.parent} && exec "$@"'
    elsewhere = ["unshare", "--mount", "sh", "-c", hide, "sh", JAYWALK, "stack", "--format", "json", bundle]
    assert json.loads(subprocess.check_output(elsewhere))["threads"] == stack(core)["threads"]


def test_the_size_of_the_heap_does_not_change_that_of_the_bundle(launch, tmp_path):
    sizes = []
    for heap in "16m", "1g":
        jvm = launch(
            system_jdk(), "private-data", [f"-Xms{heap}", f"-Xmx{heap}", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC"]
        )
        sizes.append(pack(jvm.pid, tmp_path / f"{heap}.tar.gz").stat().st_size)
    assert sizes[1] == pytest.approx(sizes[0], rel=0.1)


def test_a_thousand_different_stacks_take_under_5_mib(launch, tmp_path):
    jvm = launch(system_jdk(), "many-threads", args=["1000", "50", "different"])
    bundle = pack(jvm.pid, tmp_path / "crowd.tar.gz")
    assert len(stack(bundle)["threads"]) > 1000
    assert bundle.stat().st_size < 5 * MIB


@pytest.mark.parametrize("take", ["core", "process"])
def test_gdb_opens_a_full_bundle_by_the_line_that_pack_prints(subject, tmp_path, take):
    compile_library(tmp_path / "app/real/libhello.so.1.2", "hello from a library")
    (tmp_path / "app/bin").mkdir()
    (tmp_path / "app/lib").symlink_to("real")
    (tmp_path / "app/real/libhello.so").symlink_to("libhello.so.1.2")
    subject.ask(f"load {tmp_path}/app/bin/../lib/libhello.so")
    subject.ask("text written at run time")
    subject.start("sleep", "S")
    wait_until(lambda: state_of(subject.pid) == "S")  # It may still be writing its answer.
    bundle = tmp_path / "it's full.tar.gz"
    line = jaywalk("pack", "--full", "-o", bundle, subject.crash() if take == "core" else subject.pid).stdout
    shutil.rmtree(tmp_path / "app")
    script = "-batch -ex 'thread apply all bt' -ex 'print text' -ex 'x/s &greeting'"
    gdb = subprocess.run(f"{line.strip()} {script}", shell=True, capture_output=True, text=True, check=True)
    for expected in ("sleep_on_futex", " main ()", "written at run time", "hello from a library"):
        assert expected in gdb.stdout
    assert "Could not load shared library symbols" not in gdb.stderr
    unpacked = stack("--sysroot", f"{bundle}.d/sysroot", f"{bundle}.d/core")
    assert [each["frames"] for each in unpacked["threads"]] == [each["frames"] for each in stack(bundle)["threads"]]


def test_a_full_bundle_holds_the_very_core_and_shows_progress_on_a_terminal(subject, tmp_path):
    subject.ask("sleep")
    core, bundle = subject.crash(), tmp_path / "full.tar.gz"
    ours, theirs = pty.openpty()
    subprocess.run([JAYWALK, "pack", "--full", "-o", bundle, core], stderr=theirs, stdout=theirs, check=True)
    assert b"%)" in os.read(ours, 4096)
    with tarfile.open(bundle) as archive:
        assert archive.extractfile("core").read() == core.read_bytes()


def test_unpacking_a_core_shows_progress_on_a_terminal(subject, tmp_path):
    subject.ask("sleep")
    core = tmp_path / "core.gz"
    core.write_bytes(gzip.compress(subject.crash().read_bytes(), compresslevel=1))
    ours, theirs = pty.openpty()
    subprocess.run([JAYWALK, "pack", "-o", tmp_path / "small.tar.gz", core], stderr=theirs, check=True)
    assert b"MiB of the core" in os.read(ours, 4096)


def test_a_full_bundle_leaves_out_a_data_file_that_is_mapped_as_code(tmp_path):
    (tmp_path / "private.db").write_text("x" * 8192)
    mapper = "import mmap; kept = mmap.mmap(2, 0, prot=mmap.PROT_READ | mmap.PROT_EXEC); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        open(tmp_path / "private.db") as data,
        subprocess.Popen([sys.executable, "-Sc", mapper], stderr=data, **pipes) as process,
    ):
        assert process.stdout.readline() == b"\n"
        bundle = pack(process.pid, tmp_path / "full.tar.gz", "--full")
    with tarfile.open(bundle) as archive:
        names = [os.path.basename(name) for name in archive.getnames()]
    assert ("libc.so.6" in names, "private.db" in names) == (True, False)


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(subject, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "bundle").write_text("earlier")
    command = ["prlimit", "--fsize=500", JAYWALK, "pack", "-o", folder / "bundle", str(subject.pid)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "File too large" in done.stderr) == (1, True)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"bundle": "earlier"}


def test_a_full_disk_is_named(subject):
    assert "the disk is full" in jaywalk("pack", "-o", "/dev/full", subject.pid, status=1).stderr


def test_pack_does_not_write_over_its_core(subject):
    core = subject.crash()
    assert "is also an input" in jaywalk("pack", "-o", core, core, status=1).stderr
    assert stack(core)["source"] == "core"


def test_a_bundle_can_go_through_a_pipe(subject):
    line = f"{JAYWALK} pack -o - {subject.pid} | {JAYWALK} stack --format json -"
    assert json.loads(subprocess.run(line, shell=True, capture_output=True, check=True).stdout)["pid"] == subject.pid


def test_catch_turns_a_piped_core_into_one_bundle_in_little_memory(crash, tmp_path):
    core = crash(system_jdk(), "jni-crash", flags=["-Xmx1g", "-Xms1g"]).core
    folder = tmp_path / "new/folder"
    with subprocess.Popen(["cat", core], stdout=subprocess.PIPE) as source:
        catch = subprocess.Popen(
            [JAYWALK, "catch", "--dir", folder],
            stdin=source.stdout,
            stdout=subprocess.PIPE,
            env={"TMPDIR": "/nonexistent"},
        )
        source.stdout.close()
        printed = catch.stdout.read().decode()
        with open(f"/proc/{os.getpid()}/status") as own:
            inherited = next(int(line.split()[1]) for line in own if line.startswith("VmHWM"))
        _, status, usage = os.wait4(catch.pid, 0)
    (bundle,) = folder.iterdir()
    assert (status, printed) == (0, f"{bundle}\n")
    assert stack(bundle)["threads"] == stack(core)["threads"]
    assert bundle.stat().st_size < MIB
    assert usage.ru_maxrss * 1024 <= max(inherited * 1024, 128 * MIB)  # The figure starts from the parent's.


def test_catch_logs_to_its_folder_when_started_as_the_kernel_does(subject, tmp_path):
    core, folder = subject.crash(), tmp_path / "caught"
    for source, status in ((f"cat {core}", 0), (f"cat {core}", 0), ("echo no core", 1)):
        line = f"cd / && {source} | env -i {JAYWALK} catch --dir {folder} >&- 2>&-"
        assert subprocess.run(line, shell=True, check=False).returncode == status
    *bundles, complaint = (folder / "catch.log").read_text().splitlines()
    assert [stack(bundle)["pid"] for bundle in set(bundles)] == [subject.pid] * 2
    assert "standard input is not a core" in complaint


@needs_root
def test_catch_finds_a_containers_files_after_its_process_is_gone(spawn, subject_program, tmp_path):
    inside = tmp_path / "only-inside"
    inside.mkdir()
    script = f"mount -t tmpfs none {inside} && cp $0 {inside} && exec {inside}/subject"
    subject = spawn("unshare", "--mount", "sh", "-c", script)
    command = [JAYWALK, "catch", "--dir", tmp_path / "caught", "--pid", str(subject.pid)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as catch:
        wait_until(lambda: is_reading_its_input(catch.pid))
        bundle = catch.communicate(subject.crash().read_bytes())[0].decode().strip()
    assert stack(bundle)["warnings"] == []
    assert_in_order(stack(bundle)["threads"][0], ["serve", "main"])


def is_reading_its_input(pid):
    """It reads from a copy of the descriptor, which it makes when all else is ready."""
    links = [os.path.realpath(entry) for entry in os.scandir(f"/proc/{pid}/fd")]
    return links.count(os.path.realpath(f"/proc/{pid}/fd/0")) == 2


@needs_root  # Yama lets no other user trace a parent.
def test_on_error_packs_the_crash_with_no_core(build, tmp_path):
    bundle = tmp_path / "on-error.tar.gz"
    program = build(system_jdk(), "jni-crash", [f"-XX:OnError={JAYWALK} pack -o {bundle} %p"])
    subprocess.run(["prlimit", "--core=0", *program.command], cwd=program.work, capture_output=True, check=False)
    report = verdict(bundle)
    assert (report["cause"], report["signal"], report["top_frame"]) == ("native-library", "SIGSEGV", "parse_header")
