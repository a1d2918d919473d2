"""The folders of src/ depend on each other only as docs/architecture.md says."""

import re

from support.product import ROOT


def documented_uses():
    rows = re.findall(r"^\| `(\w+)` \|[^|]+\|([^|]*)\|$", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
    allowed = {}
    for folder, uses in rows:  # A row may name only earlier ones, so there is no cycle.
        allowed[folder] = {folder}.union(*(allowed[used] for used in re.findall(r"\w+", uses)))
    return allowed


def test_each_folder_includes_only_what_it_may_use():
    allowed = documented_uses()
    assert set(allowed) == {folder.name for folder in (ROOT / "src").iterdir()}
    forbidden = [
        (str(path.relative_to(ROOT)), used)
        for folder in allowed
        for path in (ROOT / "src" / folder).rglob("*.[ch]")
        for used in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE)
        if used not in allowed[folder]
    ]
    assert forbidden == []
