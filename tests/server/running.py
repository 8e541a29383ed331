"""Starts `weir run` for the tests beside this file."""

import json
import subprocess
from pathlib import Path

WEIR = str(Path(__file__).parents[2] / "build/release/weir")


def run(sql, *arguments, rows=None):
    """`rows` go to the stream s."""
    feed = [] if rows is None else ["--input", "s=-"]
    command = [WEIR, "run", "-e", sql, *feed, *arguments]
    return subprocess.run(command, input=rows or "", capture_output=True, text=True, timeout=60)


def start(sql, *arguments, **streams):
    """Its standard input goes to the stream s."""
    command = [WEIR, "run", "-e", sql, "--input", "s=-", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **streams)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)
