"""Measures how Weir's state bears a longer run, and more groups."""

import itertools
import math

from engines import Stats, pipe_to_weir
from replay import EVENTS_PER_SECOND, LARGE_VOLUME, accounts, replay
from report import print_header, print_row, short
from workloads import Workload, say

LONGER = 10
GROUP_QUERIES = {
    "running totals": "SELECT account FROM trades GROUP BY account",
    "one window": "SELECT account FROM tumble(trades, ts, interval '1 day') "
    "GROUP BY window_start, window_end, account",
}
FEW_GROUPS = 10_000


def run_for(workload: Workload, seconds: int) -> Stats:
    events = itertools.islice(replay(workload.events), seconds)
    return pipe_to_weir([workload.schema, workload.queries], workload.stream, events)


def run_groups(workload: Workload, query: str, groups: int, seconds: int) -> Stats:
    sql = f"{query} HAVING sum(volume) >= {LARGE_VOLUME}"
    events = itertools.islice(accounts(groups), seconds)
    return pipe_to_weir([workload.schema, "-e", sql], workload.stream, events)


def megabytes(stats: Stats) -> str:
    return f"{stats.peak_rss_bytes / 1e6:,.0f} MB"


def compare_scales(workload: Workload) -> bool:
    """Prints the table for a workload of trades, and says whether all result counts were right.

    The long run has ten times the workload's events, and the most groups are half as many.
    """
    seconds = math.ceil(workload.event_count / EVENTS_PER_SECOND)
    say(f"measuring {workload.name} on a longer run, and many groups")
    long, usual = run_for(workload, seconds * LONGER), run_for(workload, seconds)
    title = f"{short(long.events)} events against {short(usual.events)}"
    rows = [(workload.name, title, long, usual)]

    right = True
    counts = (seconds * LONGER // 2 * EVENTS_PER_SECOND, FEW_GROUPS)
    for name, query in GROUP_QUERIES.items():
        many, few = (run_groups(workload, query, count, seconds * LONGER) for count in counts)
        rows.append((name, f"{short(counts[0])} groups against {short(counts[1])}", many, few))
        expected = [count // EVENTS_PER_SECOND for count in counts]
        if [many.results, few.results] != expected:
            say(f"{name} gave {many.results:,} and {few.results:,} results, not {expected}")
            right = False

    print_header("Weir at scale", "Events per CPU-second", "Peak memory")
    for name, title, large, small in rows:
        rates = f"{short(large.event_rate)} against {short(small.event_rate)}"
        memory = f"{megabytes(large)} against {megabytes(small)}"
        print_row(name, f"{large.queries:,}", title, rates, memory)
    return right
