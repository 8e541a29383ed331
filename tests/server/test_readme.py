"""The README's console examples print what it says they do."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_console_examples():
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    examples = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks), re.MULTILINE)
    assert examples
    for command, output in examples:
        done = subprocess.run(command, shell=True, cwd=ROOT, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, output), command
