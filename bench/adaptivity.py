#!/usr/bin/env python3
"""Measures what adapting gains over the best fixed order, on data that flips and on steady data."""

import argparse
import itertools
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from engines import Stats, pipe_to_weir
from report import print_row, short

RUNS = 3


@dataclass(frozen=True)
class Case:
    name: str
    sql: str  # declares the stream `events`
    events: Callable[[int, bool], Iterator[str]]  # given how many, and whether they flip
    fixed_orders: Sequence[str]  # an option of `weir run` for each


def account_events(count: int, flips: bool) -> Iterator[str]:
    """A thousand a second. Half are of a few busy accounts, with many logins but no disputes.

    A flip gives those accounts disputes in place of logins. The kinds of the rest stay even.
    """
    rng = random.Random(1)
    for i in range(count):
        flipped = flips and i >= count // 2
        if rng.random() < 0.5:
            account = rng.randrange(100) + (100 if flipped else 0)
            kind = rng.choice(("payment", "dispute" if flipped else "login"))
        else:
            account = rng.randrange(200, 50_000)
            kind = rng.choice(("payment", "login", "dispute"))
        yield f'{{"ts":{i},"id":{i},"account":{account},"kind":"{kind}"}}\n'


THREE_WAY_JOIN = Case(
    "three-way join",
    """
    CREATE STREAM events (ts timestamptz, id bigint, account bigint, kind text)
      WITH (event_time = 'ts', lateness = '1 second', epoch_unit = 'ms');
    SELECT p.id, l.id AS login, d.id AS dispute FROM events p
      JOIN events l ON l.account = p.account AND l.ts BETWEEN p.ts - interval '1 minute' AND p.ts
      JOIN events d ON d.account = p.account AND d.ts BETWEEN p.ts - interval '1 minute' AND p.ts
      WHERE p.kind = 'payment' AND l.kind = 'login' AND d.kind = 'dispute';
    """,
    account_events,
    [f"--probe-order={','.join(order)}" for order in itertools.permutations("012")],
)
CASES = [THREE_WAY_JOIN]


def compare(case: Case, count: int, flips: bool) -> bool:
    """Prints a row, and says whether every order gave the same number of results."""
    events = ["".join(case.events(count, flips)).encode()]
    runs: dict[str, list[Stats]] = {order: [] for order in ("", *case.fixed_orders)}
    for _ in range(RUNS):  # By turns, so that a busy spell of the machine falls on all alike.
        for order, stats in runs.items():
            arguments = ["-e", case.sql, "--threads=1", *order.split()]
            stats.append(pipe_to_weir(arguments, "events", events))
    adaptive, *fixed = (max(one.event_rate for one in stats) for stats in runs.values())
    rates = short(adaptive), short(max(fixed)), short(min(fixed))
    print_row(case.name, "flips" if flips else "steady", *rates, f"{adaptive / max(fixed):.2f}")
    return len({one.results for stats in runs.values() for one in stats}) == 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    count = parser.parse_args().events
    print_row("Workload", "Data", "Adaptive", "Best fixed", "Worst fixed", "Adaptive over best")
    print_row(*["---"] * 6)
    agreed = [compare(case, count, flips) for case in CASES for flips in (True, False)]
    if not all(agreed):
        print("the orders gave different numbers of results", file=sys.stderr)
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
