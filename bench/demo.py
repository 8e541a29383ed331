#!/usr/bin/env python3
"""Show 100,000 price alerts matching a feed of trades, as fast as Weir can take it.

Python cannot make trades that fast, so one generated stretch is piped in again and again. Nobody
can read that fast either, so only a few matches a second are shown.
"""

import argparse
import contextlib
import fcntl
import itertools
import json
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO

from engines import WEIR, Stats
from workloads import Workload

ALERTS = Workload("alerts", query_count=100_000, event_count=200_000)
PIPE_BYTES = 1 << 20
SECONDS_BETWEEN_MATCHES = 0.25
TERMINAL = sys.stdout.isatty()
CLEAR_LINE = "\r\033[K" if TERMINAL else ""


class Traffic:
    """Feeds Weir on one thread and drains it on another, counting what passes."""

    def __init__(self, trades: IO[bytes], matches: IO[bytes]) -> None:
        self.trades = 0
        self.matches = 0
        self.latest_match = b""
        self.stop = threading.Event()
        for pipe in (trades, matches):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        self.threads = [
            threading.Thread(target=self.feed, args=[trades]),
            threading.Thread(target=self.drain, args=[matches]),
        ]
        for thread in self.threads:
            thread.start()

    def finish(self) -> None:
        """Ends the feed, and waits for the last match."""
        self.stop.set()
        for thread in self.threads:
            thread.join()

    def feed(self, pipe: IO[bytes]) -> None:
        with ALERTS.events.open("rb") as file:
            batches = iter(lambda: file.readlines(PIPE_BYTES), [])
            blocks = [(b"".join(lines), len(lines)) for lines in batches]
        with contextlib.suppress(BrokenPipeError), pipe:
            for block, count in itertools.cycle(blocks):
                if self.stop.is_set():
                    break
                pipe.write(block)
                self.trades += count

    def drain(self, pipe: IO[bytes]) -> None:
        while block := pipe.read(1 << 16) + pipe.readline():
            self.matches += block.count(b"\n")
            self.latest_match = block.partition(b"\n")[0]
        self.stop.set()


def watch(traffic: Traffic, conditions: dict[str, str], seconds: float) -> None:
    """Scrolls a sample of the matches above the rate, from the first match on."""
    while not traffic.latest_match and not traffic.stop.wait(0.01):
        pass
    start, trades_before = time.monotonic(), traffic.trades
    for tick in range(1, int(seconds / SECONDS_BETWEEN_MATCHES) + 1):
        if traffic.stop.wait(SECONDS_BETWEEN_MATCHES):
            break
        match = json.loads(traffic.latest_match)
        query, row = match["query"], match["row"]
        show(f"{query:>7}  trade {row['id']:<7} at {row['price']:7.2f}  {conditions[query]}")
        rate = (traffic.trades - trades_before) / (time.monotonic() - start)
        status = f"{rate:,.0f} trades/s | {traffic.trades:,} trades | {traffic.matches:,} matches"
        if TERMINAL:
            show(status, end="")
        elif tick % 8 == 0:
            show(status)


def show(line: str, end: str = "\n") -> None:
    width = shutil.get_terminal_size().columns - 1 if TERMINAL else None
    print(CLEAR_LINE + line[:width], end=end, flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    args = parser.parse_args()

    queries = ALERTS.queries.read_text()
    conditions = dict(re.findall(r"CREATE QUERY (\w+) AS .* WHERE (.*);", queries))
    # The stream gets no event time, since every replay would be late.
    schema = re.sub(r" WITH \(.*\)", "", ALERTS.schema.read_text())
    options = [f"--input={ALERTS.events.stem}=-", "--output=jsonl"]
    first_query = queries.partition("\n")[0]
    print(f"Registering {len(conditions):,} standing queries, such as\n  {first_query}")
    print("A few of their matches follow. Ctrl-C stops.\n", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        script, stats_file, errors = (Path(scratch, name) for name in ("demo.sql", "stats", "log"))
        script.write_text(schema + queries)
        with (
            errors.open("wb") as log,
            subprocess.Popen(
                [WEIR, "run", script, *options, f"--stats={stats_file}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                process_group=0,  # Ctrl-C ends the feed between two rows, and that ends Weir.
            ) as weir,
        ):
            assert weir.stdin is not None and weir.stdout is not None
            traffic = Traffic(weir.stdin, weir.stdout)
            signal.signal(signal.SIGINT, lambda *_: traffic.stop.set())
            try:
                watch(traffic, conditions, args.seconds)
            finally:
                traffic.finish()
        show("")
        sys.stderr.write(errors.read_text())
        if weir.returncode == 0:
            summarise(Stats.parse(stats_file.read_text()))
        return weir.returncode


def summarise(stats: Stats) -> None:
    print(
        f"{stats.queries:,} queries found {stats.results:,} matches in {stats.events:,} trades: "
        f"{stats.event_rate:,.0f} trades per CPU-second, in {stats.peak_rss_bytes / 1e6:,.0f} MB."
    )


if __name__ == "__main__":
    sys.exit(main())
