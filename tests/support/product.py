"""Runs the built jaywalk, and picks things out of its JSON."""

import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("JAYWALK_BUILD", "build")
JAYWALK = BUILD / "jaywalk"

Json = dict[str, Any]


def jaywalk(*arguments: object, status: int | None = 0, timeout: float = 120) -> subprocess.CompletedProcess[str]:
    """Fails unless the command exits with `status` (None takes any) and all that it prints is valid UTF-8."""
    command = [str(JAYWALK), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=timeout, check=False)
    assert status in (None, done.returncode), f"{command} exited with {done.returncode}:\n{done.stderr}"
    return done


def stack(*arguments: object) -> Json:
    return json.loads(jaywalk("stack", "--format", "json", *arguments).stdout)


def thread_named(snapshot: Json, name: str) -> Json:
    matches = [thread for thread in snapshot["threads"] if thread["name"] == name]
    assert len(matches) == 1, f"{name!r} is not once among {[thread['name'] for thread in snapshot['threads']]}"
    return matches[0]


def frame_names(thread: Json) -> list[str | None]:
    return [frame["name"] for frame in thread["frames"]]


def assert_in_order(thread: Json, expected: Iterable[str]) -> None:
    """The stack holds these names, innermost first, perhaps with others between them."""
    remaining = iter(frame_names(thread))
    for name in expected:
        assert name in remaining, f"{name} is missing or out of order in {frame_names(thread)[:200]}"


def assert_all_complete(snapshot: Json) -> None:
    assert {thread["name"]: thread["stop_reason"] for thread in snapshot["threads"] if not thread["complete"]} == {}
    assert snapshot["warnings"] == []
