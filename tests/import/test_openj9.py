"""Javacores and OpenJ9's crash output. No OpenJ9 is run: the samples follow the formats in its source."""

from support.product import frame_names, thread_named
from support.texts import facts_of, pick, sample

CRASH = sample("javacore/compiler-crash.txt")


def test_a_javacore_gives_the_fault_and_the_method_being_compiled(read):
    snapshot = read(CRASH)
    crashed = snapshot["threads"][0]
    assert pick(snapshot, "source pid os arch time") == ("javacore", 4242, "linux", "x86_64", "2026-01-31 14:05:09")
    assert pick(snapshot["vm"], "kind version arguments command") == ("openj9", "17.0.9+9", "-Xmx1g", "demo.Sum 7")
    assert pick(snapshot["crash"], "signal code address access") == ("SIGSEGV", "SEGV_MAPERR", "0x8", "write")
    assert pick(snapshot["crash"]["frame"], "name module") == ("TR::Optimizer::perform", "libj9jit29.so")
    assert frame_names(crashed) == [None, "__restore_rt", "TR::Optimizer::perform", "start_thread"]
    assert pick(crashed, "crashed tid role daemon cpu_ns") == (True, 4246, "compiler", True, 1_250_000_000)
    assert pick(crashed["compiling"], "method descriptor") == ("demo.Sum.run", "([II)J")
    assert facts_of(snapshot) == {"dump_event": "gpf", "vm_state": "0x000514ff"}


def test_a_faulting_frame_that_the_unwinder_skipped_goes_beneath_the_signal_s(read):
    lines = [line for line in CRASH.splitlines(keepends=True) if "Optimizer" not in line]
    frames = read("".join(lines))["threads"][0]["frames"]
    assert pick(frames[2], "module module_offset") == ("libj9jit29.so", "0x450")


def test_java_frames_go_above_the_native_function_that_called_them(read):
    snapshot = read(CRASH)
    main = thread_named(snapshot, "main")
    assert [pick(frame, "name mode line") for frame in main["frames"]] == [
        ("omrthread_sleep_interruptable", None, 99),
        (None, None, None),
        ("java.lang.Thread.sleep", "native-method", None),
        ("demo.Sum.run", "compiled", 12),
        ("demo.Sum$$Lambda$1/0x0000000000001000.run", "interpreted", None),
        ("demo.Sum.main", "interpreted", 20),
        ("runCallInMethod", None, None),
        ("JavaMain", None, None),
    ]
    assert [pick(lock, "class address") for lock in main["frames"][3]["locks"]] == [("demo.Sum", "0xf0000300")]
    assert pick(main, "tid state wait") == (4243, "TIMED_WAITING", "sleep")
    assert pick(snapshot["threads"][2], "name tid role complete") == (None, 4242, "native", False)


def test_a_deadlock_is_followed_by_address_and_not_by_name(read):
    snapshot = read(sample("javacore/deadlock.txt"))
    first, second, loader, starter, request = snapshot["threads"]
    assert pick(snapshot, "crash deadlocks warnings") == (None, [["worker", "worker"]], [])
    assert (first["wait"], first["waiting_on"]["owner_index"]) == ("park", 1)
    assert (second["wait"], second["waiting_on"]["owner_index"]) == ("enter", 0)
    assert first["locks"] == []
    assert pick(loader["waiting_on"], "kind owner_index") == ("class-init", 3)
    assert not starter["complete"]
    assert request["virtual"] and frame_names(request) == ["demo.Server.handle"]


def test_a_javacore_cut_before_its_threads_still_gives_the_deadlock(read):
    javacore = sample("javacore/deadlock.txt")
    snapshot = read(javacore[: javacore.index("0SECTION       THREADS")])
    assert snapshot["deadlocks"] == [["worker", "worker"]]
    assert snapshot["warnings"]


def test_an_old_javacore_has_its_locks_only_in_their_own_section(read):
    snapshot = read(sample("javacore/java5.txt"))
    main, feeder = snapshot["threads"]
    assert pick(snapshot["crash"], "signal error message") == (None, "OutOfMemoryError", "Java heap space")
    assert pick(main, "crashed tid") == (True, 4243)
    assert frame_names(main) == ["demo.Queue.grow"]
    assert pick(feeder["waiting_on"], "class address owner") == ("demo.Queue", "0x70000010", "main")


def test_the_console_gives_the_assertion_the_backtrace_and_the_javacore_s_name(read):
    snapshot = read(sample("openj9_console/assertion.txt"))
    (crashed,) = snapshot["threads"]
    assert pick(snapshot, "source pid os arch") == ("openj9-console", 4242, "linux", "x86_64")
    assert pick(snapshot["crash"], "signal location message") == ("SIGTRAP", "Inliner.cpp:512", "depth < limit")
    assert frame_names(crashed) == ["raise", "TR::trap", None, "clone"]
    assert pick(crashed["compiling"], "method level") == ("demo.Sum.run", "warm")
    assert facts_of(snapshot)["report_file"] == "/srv/app/javacore.20260131.140509.4242.0002.txt"


def test_a_fault_in_compiled_code_names_the_method(read):
    snapshot = read(sample("openj9_console/windows.txt"))
    assert pick(snapshot["crash"], "signal address access") == ("EXCEPTION_ACCESS_VIOLATION", "0x10", "write")
    assert pick(snapshot["crash"]["frame"], "kind name mode") == ("java", "demo.Sum.run", "compiled")
    assert frame_names(snapshot["threads"][0]) == ["demo.Sum.run", "runJavaThread"]
    assert not snapshot["threads"][0]["complete"]


def test_the_dump_agents_messages_alone_tell_of_a_full_heap(read):
    event = (
        'Processing dump event "systhrow", detail "java/lang/OutOfMemoryError" at 2026/01/31 14:05:09 - please wait.'
    )
    assert read(f"JVMDUMP039I {event}\n")["crash"]["error"] == "OutOfMemoryError"


def test_an_assertion_in_the_vm_needs_no_block(read):
    console = (
        "14:05:09.100 0x10000 j9mm.107 * ** ASSERTION FAILED ** at /build/gc/Scavenger.cpp:40: ((false))\n"
        'JVMDUMP039I Processing dump event "traceassert", detail "" at 2026/01/31 14:05:09 - please wait.\n'
    )
    assert pick(read(console)["crash"], "error location") == ("Internal Error", "Scavenger.cpp:40")
