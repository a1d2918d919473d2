"""Source lines and inlined frames, wherever the debug info is kept."""

import functools
import http.server
import re
import shutil
import subprocess
import threading

import pytest

from support.native_programs import (
    CALLS,
    INLINED_CALLS,
    NO_CFI,
    PROGRAMS,
    Case,
    dump_core,
    own_frames,
    own_names,
    running,
)
from support.product import jaywalk, stack

SOURCE = (PROGRAMS / "calls.c").read_text().splitlines()
PLACES = [
    (name, "calls.c", next(n for n, line in enumerate(SOURCE, 1) if f"line of {name} " in line), "inlined" in name)
    for name in INLINED_CALLS[1:]
]


def run(*command):
    subprocess.run(command, check=True)


def build(folder, *flags, compiler="gcc"):
    return Case("calls.c", [], "-g").build(folder / "program", compiler, flags)


def split(program, debug_file, link=True):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections=zlib", program, debug_file)
    run("objcopy", "--strip-all", *([f"--add-gnu-debuglink={debug_file}"] if link else []), program)


def build_id(program):
    return re.search(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", program], text=True))[1]


def only_thread(program, *options):
    with running(program) as process:
        return stack(*options, process.pid)["threads"][0]


def places(thread):
    frames = own_frames(thread, "program")[1:]
    return [(frame["name"], frame["file"], frame["line"], frame["inlined"]) for frame in frames]


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-gdwarf-4", "-gz", "-gz=zlib-gnu", "-flto"])
def test_lines_and_inlined_frames_are_the_sources(flags, tmp_path):
    assert places(only_thread(build(tmp_path, flags))) == PLACES


def test_lines_need_no_table_of_address_ranges(tmp_path):
    program = build(tmp_path)
    run("objcopy", "--remove-section=.debug_aranges", program)
    assert places(only_thread(program)) == PLACES


@pytest.mark.parametrize("where", ["program.debug", ".debug/program"])
@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_a_debug_link_is_followed(where, identity, tmp_path):
    program = build(tmp_path, f"-Wl,--build-id={identity}", *NO_CFI.split())
    split(program, tmp_path / where)
    thread = only_thread(program)
    assert places(thread) == PLACES
    assert {frame["trust"] for frame in own_frames(thread, "program")} == {"cfi"}  # From its .debug_frame.


@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_another_builds_debug_file_is_not_used(identity, tmp_path):
    program = build(tmp_path, f"-Wl,--build-id={identity}")
    split(program, tmp_path / "program.debug")
    (tmp_path / "other").mkdir()
    split(build(tmp_path / "other", "-O0", f"-Wl,--build-id={identity}"), tmp_path / "program.debug")
    assert set(own_names(only_thread(program), "program")) == {None}


def test_a_debug_file_is_found_by_build_id_under_the_sysroot(tmp_path):
    program, root = build(tmp_path, "-static"), tmp_path / "root"
    identity = build_id(program)
    split(program, root / f"usr/lib/debug/.build-id/{identity[:2]}/{identity[2:]}.debug", link=False)
    with running(program) as process:
        core = dump_core(process, tmp_path)
    (root / tmp_path.relative_to("/")).mkdir(parents=True)
    shutil.move(program, root / program.relative_to("/"))
    assert places(stack("--sysroot", root, core)["threads"][0]) == PLACES


def test_a_debug_file_is_found_beside_a_library_from_the_lib_path(tmp_path):
    program, moved = build(tmp_path), tmp_path / "moved"
    split(program, moved / "program.debug")
    with running(program) as process:
        core = dump_core(process, tmp_path)
    shutil.move(program, moved)
    assert places(stack("--lib-path", moved, core)["threads"][0]) == PLACES


@pytest.mark.parametrize("naming", [[], ["--relative"]])
def test_names_that_dwz_moved_to_a_shared_file_are_found(naming, tmp_path):
    program = build(tmp_path)
    run("dwz", *naming, "--multifile", tmp_path / "shared.debug", program, shutil.copy(program, tmp_path / "twin"))
    assert places(only_thread(program)) == PLACES
    (tmp_path / "shared.debug").unlink()
    assert places(only_thread(program)) != PLACES


def test_mini_debug_info_names_functions(tmp_path):
    program = build(tmp_path)
    run("objcopy", "--only-keep-debug", program, tmp_path / "mini")
    run("objcopy", "--strip-debug", tmp_path / "mini")
    run("xz", tmp_path / "mini")
    run("objcopy", "--strip-all", f"--add-section=.gnu_debugdata={tmp_path}/mini.xz", program)
    assert own_names(only_thread(program), "program") == CALLS


def test_the_c_librarys_compressed_lines_are_read_only_on_request(tmp_path):
    program = build(tmp_path)
    assert only_thread(program)["frames"][0]["file"] is None
    assert only_thread(program, "--all-debug-info")["frames"][0]["file"].endswith((".c", ".S"))


def test_the_older_kind_of_compression_counts_against_a_runtime_librarys_budget_too(tmp_path):
    program = build(tmp_path, "-gz=zlib-gnu").rename(tmp_path / "libjava.so")
    for options, file in (([], None), (["--all-debug-info"], "calls.c")):
        assert own_frames(only_thread(program, *options), program.name)[1]["file"] == file


@pytest.fixture
def debuginfod(tmp_path, monkeypatch):
    """A server on the loopback interface. Gives the folder that it serves, and the paths that were asked for."""
    folder, requests = tmp_path / "served", []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder, requests
        server.shutdown()


def test_debug_info_is_downloaded_only_when_asked_for(debuginfod, tmp_path):
    folder, requests = debuginfod
    program = build(tmp_path)
    split(program, folder / "buildid" / build_id(program) / "debuginfo", link=False)
    assert set(own_names(only_thread(program), "program")) == {None}
    assert not requests
    assert places(only_thread(program, "--debuginfod")) == PLACES


def test_downloading_with_no_server_says_what_to_set(tmp_path, monkeypatch):
    monkeypatch.delenv("DEBUGINFOD_URLS", raising=False)
    with running(build(tmp_path, "-s")) as process:
        assert jaywalk("stack", "--debuginfod", process.pid).stderr.count("DEBUGINFOD_URLS is not set") == 1
