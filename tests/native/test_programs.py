"""Native stacks of programs that are no JVMs, live and from cores, against their source and against eu-stack."""

import subprocess

import pytest

from support.native_programs import (
    CALLS,
    CASES,
    INLINED_CALLS,
    NO_CFI,
    SIGNAL,
    Case,
    dump_core,
    own_frames,
    own_names,
    running,
    thread_in,
)
from support.peers import eu_stack, machine_pcs
from support.product import frame_names, stack

ALL_CASES = CASES | {
    "unoptimised": Case("calls.c", CALLS, "-O0"),
    "fixed-address": Case("calls.c", CALLS, "-no-pie"),
    "static-pie": Case("calls.c", CALLS, "-static-pie"),
    "no-search-table": Case("calls.c", CALLS, "-Wl,--no-eh-frame-hdr"),
    "compressed-debug-frame": Case("calls.c", INLINED_CALLS, f"-g -gz {NO_CFI}"),
    "dwarf-4": Case("calls.c", INLINED_CALLS, "-gdwarf-4"),
    "link-time-optimised": Case("calls.c", INLINED_CALLS, "-g -flto"),
    "lld": Case("calls.c", INLINED_CALLS, "-g -fuse-ld=lld"),
    "large-pages": Case("calls.c", CALLS, "-Wl,-z,max-page-size=0x200000,-z,noseparate-code"),
    "mapped-twice": Case("mapped_twice.c", ["rest", "main"]),
    "c++": Case("names.cpp", ["rest", "shop::Queue<long>::wait", "shop::Queue<long>::operator()", "main"], "-g"),
}


def live_and_dead(program):
    with running(program) as process:
        live = stack(process.pid)
        core = dump_core(process, program.parent)
    return live, stack(core), core


@pytest.mark.parametrize("name", ALL_CASES)
def test_a_stack_is_what_the_source_says(name, tmp_path):
    case = ALL_CASES[name]
    live, dead, core = live_and_dead(case.build(tmp_path / "program"))
    case.check(live)
    case.check(dead)
    if not case.guessed and name != "mapped-twice":  # There eu-stack is lost.
        theirs = eu_stack(f"--core={core}")
        for thread in dead["threads"]:
            assert machine_pcs(thread) == [frame.pc for frame in theirs[thread["tid"]]]


def test_a_stack_overflow_is_walked_from_a_frame_that_is_not_there(tmp_path):
    for snapshot in live_and_dead(Case("overflow.c", []).build(tmp_path / "program"))[:2]:
        (thread,) = snapshot["threads"]
        names = own_names(thread, "program")
        assert names == ["rest", "on_fault", SIGNAL, *["descend"] * (len(names) - 4), "main"]
        assert len(names) > 20
        assert thread["complete"]


def test_a_fault_in_the_vdso_shows_its_frame(tmp_path):
    for snapshot in live_and_dead(CASES["vdso"].build(tmp_path / "program"))[:2]:
        frames = snapshot["threads"][0]["frames"]
        kinds = [frame["kind"] for frame in frames]
        assert frames[kinds.index("signal") + 1]["module"] == "[vdso]"


def test_the_noreturn_program_does_return_into_another_function(tmp_path):
    """Or the case would prove nothing."""
    program = CASES["noreturn"].build(tmp_path / "program", flags=["-no-pie"])
    symbols = subprocess.check_output(["nm", program], text=True).split()
    with running(program) as process:
        frames = own_frames(stack(process.pid)["threads"][0], "program")
    assert (frames[2]["name"], int(frames[2]["pc"], 16)) == ("check", int(symbols[symbols.index("bystander") - 2], 16))


def test_a_function_is_called_by_its_public_name(tmp_path):
    with running(CASES["thread"].build(tmp_path / "program")) as process:
        assert frame_names(thread_in(stack(process.pid), "work"))[:2] == ["pause", "rest"]


def test_a_stripped_program_is_walked_and_no_name_is_made_up(tmp_path):
    program = Case("calls.c", []).build(tmp_path / "program", flags=["-s", "-Wl,--export-dynamic-symbol=outer"])
    with running(program) as process:
        (thread,) = stack(process.pid)["threads"]
    assert own_names(thread, "program") == [None, None, "outer", None, None]
    assert thread["complete"]


@pytest.mark.parametrize("name", ["thread", "signals"])
def test_musl_is_walked_though_it_has_next_to_no_cfi(name, tmp_path):
    case = CASES[name]
    for snapshot in live_and_dead(case.build(tmp_path / "program", "musl-gcc"))[:2]:
        assert own_names(thread_in(snapshot, "rest"), "program") == case.frames


def test_a_missing_program_is_walked_from_the_cores_own_copy(tmp_path):
    program = Case("calls.c", []).build(tmp_path / "program", flags=["-rdynamic"])
    with running(program) as process:
        with open(f"/proc/{process.pid}/coredump_filter", "w") as dumped:
            dumped.write("0x37")
        core = dump_core(process, tmp_path)
    program.unlink()
    (thread,) = stack(core)["threads"]
    assert own_names(thread, "program") == [None, "inner", "outer", "main"]
    assert thread["complete"]


@pytest.mark.parametrize(
    "instructions",
    [
        pytest.param("0x3a", id="unknown-opcode"),
        pytest.param("0x08,16,0x08,30", id="returns-to-itself"),
        pytest.param("0x0e,0", id="no-progress"),
        pytest.param("0x0f,3,0x2f,0xfd,0xff", id="endless-expression"),
    ],
)
def test_bad_cfi_costs_one_step_and_the_next_frame_is_marked_as_a_guess(instructions, tmp_path):
    flags = [f'-DSPOIL="{instructions}"', "-fno-omit-frame-pointer"]
    with running(Case("bad_cfi.c", []).build(tmp_path / "program", flags=flags)) as process:
        frames = own_frames(stack(process.pid)["threads"][0], "program")
    assert [(frame["name"], frame["trust"]) for frame in frames[1:]] == [("spoilt", "cfi"), ("main", "frame-pointer")]
