#!/usr/bin/env python3
"""Show 100,000 price alerts matching a feed of trades, and then a ranking that follows the feed.

Python cannot make trades as fast as Weir takes them, so one generated stretch is piped in again and
again. Nobody can read that fast either, so only a few matches a second are shown.
"""

import argparse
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
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from engines import PIPE_BYTES, WEIR, Stats, feed
from replay import EVENTS_PER_SECOND, replay
from workloads import Workload, prepare

ALERTS = Workload("alerts", query_count=100_000, event_count=200_000)
RANKING = """SELECT symbol, count(*) AS trades, sum(volume) AS volume, max(price) AS high
  FROM trades WHERE ts > now() - interval '1 minute' AND volume > 1000
  GROUP BY symbol ORDER BY volume DESC LIMIT 10"""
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
        fcntl.fcntl(matches, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        self.threads = [
            threading.Thread(target=feed, args=[trades, self.counted_trades()]),
            threading.Thread(target=self.drain, args=[matches]),
        ]
        for thread in self.threads:
            thread.start()

    def finish(self) -> None:
        """Ends the feed, and waits for the last match."""
        self.stop.set()
        for thread in self.threads:
            thread.join()

    def counted_trades(self) -> Iterator[bytes]:
        for second in replay(ALERTS.events):
            if self.stop.is_set():
                return
            yield second
            self.trades += EVENTS_PER_SECOND

    def drain(self, pipe: IO[bytes]) -> None:
        while block := pipe.read(1 << 16) + pipe.readline():
            self.matches += block.count(b"\n")
            self.latest_match = block.partition(b"\n")[0]
        self.stop.set()


def watch(
    traffic: Traffic, conditions: dict[str, str], seconds: float, interrupted: threading.Event
) -> None:
    """Scrolls a sample of the matches above the rate, from the first match on."""
    while not traffic.latest_match and not traffic.stop.wait(0.01):
        pass
    start, trades_before = time.monotonic(), traffic.trades
    for tick in range(1, int(seconds / SECONDS_BETWEEN_MATCHES) + 1):
        if interrupted.wait(SECONDS_BETWEEN_MATCHES) or traffic.stop.is_set():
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


def weir_command(*arguments: str | Path) -> list[str | Path]:
    return [WEIR, "run", ALERTS.schema, *arguments, f"--input={ALERTS.stream}=-"]


def show_alerts(seconds: float, interrupted: threading.Event) -> int:
    queries = ALERTS.queries.read_text()
    conditions = dict(re.findall(r"CREATE QUERY (\w+) AS .* WHERE (.*);", queries))
    first_query = queries.partition("\n")[0]
    print(f"Registering {len(conditions):,} standing queries, such as\n  {first_query}")
    print("A few of their matches follow. Ctrl-C stops.\n", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        stats_file, errors = Path(scratch, "stats"), Path(scratch, "log")
        with (
            errors.open("wb") as log,
            subprocess.Popen(
                weir_command(ALERTS.queries, "--output=jsonl", f"--stats={stats_file}"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                process_group=0,  # Ctrl-C ends the feed between two rows, and that ends Weir.
            ) as weir,
        ):
            assert weir.stdin is not None and weir.stdout is not None
            traffic = Traffic(weir.stdin, weir.stdout)
            try:
                watch(traffic, conditions, seconds, interrupted)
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


def show_ranking(seconds: float, interrupted: threading.Event) -> int:
    """Weir itself draws this one."""
    print(f"\nThis result changes as the last minute moves on:\n  {RANKING}\n", flush=True)
    end = time.monotonic() + seconds
    trades = itertools.takewhile(
        lambda _: time.monotonic() < end and not interrupted.is_set(), replay(ALERTS.events)
    )
    command = weir_command("-e", RANKING, "--output=table")
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as weir:
        assert weir.stdin is not None
        feed(weir.stdin, trades)
    return weir.returncode


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="for both parts together")
    args = parser.parse_args()

    prepare([ALERTS])
    interrupted = threading.Event()
    signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    status = show_alerts(args.seconds / 2, interrupted)
    if status != 0 or interrupted.is_set():
        return status
    return show_ranking(args.seconds / 2, interrupted)


if __name__ == "__main__":
    sys.exit(main())
