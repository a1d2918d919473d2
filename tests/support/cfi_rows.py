"""Compares the rows of jaywalk's CFI evaluator with readelf's, for every FDE of a library."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from support.product import BUILD

X86_64 = ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", *(f"r{n}" for n in range(8, 16)), "rip"]
AARCH64 = [*(f"x{n}" for n in range(31)), "sp"]
COLUMNS = {name: number for names in (X86_64, AARCH64) for number, name in enumerate(names)}


def _rows(table: list[str], return_column: int) -> Iterator[tuple[int, str]]:
    """Each row's address, and its rules as tool_cfi_rows prints them. readelf writes `u` for a column with no rule."""
    columns = [return_column if name == "ra" else COLUMNS.get(name) for name in table[0].split()[2:]] if table else []
    for line in table[1:]:
        address, cfa, *rules = re.sub(r" \(\w+\)", "", line).split()
        cfa = re.sub(r"^\w+(?=[+-])", lambda name: str(COLUMNS[name[0]]), cfa)
        pairs = zip(columns, rules, strict=True)
        yield int(address, 16), " ".join([cfa, *(f"{n}={rule}" for n, rule in pairs if n is not None and rule != "u")])


def readelf_rows(library: Path) -> dict[int, str]:
    """The row at the first and the last address that each row covers."""
    command = ["readelf", "--debug-dump=frames-interp,no-follow-links", library]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    cies: dict[str, tuple[int, str]] = {}
    expected: dict[int, str] = {}
    for block in text.split("\n\n"):
        head, *table = block.strip().splitlines() or [""]
        if cie := re.match(r"(\w+) .* CIE .* ra=(\d+)", head):
            cies[cie[1]] = int(cie[2]), next((row for _, row in _rows(table, int(cie[2]))), "")
        elif fde := re.search(r"FDE cie=(\w+) pc=(\w+)\.\.(\w+)", head):
            return_column, initial = cies[fde[1]]
            rows = list(_rows(table, return_column)) or [(int(fde[2], 16), initial)]
            ends = [min(address, int(fde[3], 16)) for address, _ in rows[1:]] + [int(fde[3], 16)]
            for (start, row), end in zip(rows, ends, strict=True):
                if start < end:
                    expected[start] = expected[end - 1] = row
    return expected


def assert_rows_equal_readelfs(library: Path) -> None:
    expected = readelf_rows(library)
    assert len(expected) > 1000
    addresses = "".join(f"{address:x}\n" for address in expected)
    command = [BUILD / "tests" / "tool_cfi_rows", library]
    ours = subprocess.run(command, input=addresses, capture_output=True, text=True, check=True).stdout.splitlines()
    wrong = [(hex(at), row, own) for (at, row), own in zip(expected.items(), ours, strict=True) if row != own]
    assert not wrong[:10], f"{len(wrong)} of {len(expected)} rows differ"
