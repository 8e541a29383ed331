"""Each example finds what it describes in its own rows, when run as its heading says."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from running import WEIR

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("unpaid_orders", ["order_id"], [[2], [4]]),
        ("failed_logins", ["account", "failures"], [["ada", 5]]),
        ("fire_and_resolve", ["host", "state"], [["db", "firing"], ["db", "resolved"]]),
    ],
)
def test_example(name, columns, expected):
    script = (ROOT / "examples" / f"{name}.sql").read_text()
    arguments = re.search(r"^-- +weir (.*)$", script, re.MULTILINE)[1].split()
    command = [WEIR, *arguments, "--output", "jsonl"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60, check=True)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert {result["diff"] for result in results} == {1}
    assert sorted([result["row"][column] for column in columns] for result in results) == expected
