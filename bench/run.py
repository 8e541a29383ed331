#!/usr/bin/env python3
"""Measure Weir beside Esper and Flink, or check its results. See docs/benchmarks.md."""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from engines import Peer, Stats, count_weir_results, measure_weir, run_weir
from report import print_header, print_row, short
from scale import compare_scales
from workloads import BENCH, BUILD, Workload, prepare, say

PEERS = ("esper", "flink")


@dataclass(frozen=True)
class Plan:
    """How one of generate.py's workloads is measured."""

    sizes: tuple[int, ...]
    # The peers whose drivers can express it, each with its options for the JVM.
    peers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    events: int = 2_000_000
    verify_events: int = 200_000
    # Changes are netted within a step, so their number depends on where the steps fall.
    changing: bool = False


WHOLLY_INDEXED = {"esper": ("-Desper.indexed=true",), "flink": ()}
PLANS = {
    "alerts": Plan((1, 100, 10_000, 100_000, 1_000_000), WHOLLY_INDEXED),
    "fences": Plan((1, 100, 10_000, 100_000, 1_000_000), WHOLLY_INDEXED),
    "rules": Plan((1, 100, 10_000, 100_000), {"esper": (), "flink": ()}),
    "payments": Plan((1, 100, 10_000), events=500_000, verify_events=20_000),
    "windows": Plan((1, 100, 1_000, 10_000, 100_000), WHOLLY_INDEXED),
    "joins": Plan((1, 100, 10_000, 100_000), verify_events=100_000),
    "dashboards": Plan((100, 10_000), events=500_000, verify_events=100_000, changing=True),
}

# The size at which input formats and thread counts are compared, where the plan reaches it.
VARIANT_SIZE = 100_000

# Events per CPU-second of Esper 9.0 and Flink 2.2 on a 2-core AMD EPYC, good to about 20%.
# They are shown only for a peer that cannot be installed.
BASELINES = {
    ("esper", "alerts", 1): 1_790_000,
    ("esper", "alerts", 100_000): 104_000,
    ("esper", "fences", 100_000): 78_000,
    ("esper", "rules", 100): 211_000,
    ("esper", "rules", 1_000): 8_000,
    ("esper", "windows", 1_000): 124_000,
    ("flink", "alerts", 1): 740_000,
    ("flink", "alerts", 100): 59_000,
    ("flink", "windows", 100): 36_000,
}


@dataclass(frozen=True)
class Outcome:
    """One engine's row of the table."""

    engine: str
    stats: Stats | None = None
    note: str = ""
    wrong: bool = False


class Comparison:
    """Runs the chosen engines on one workload after another, in rising size."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        wanted = {name for workload in args.workloads for name in PLANS[workload].peers}
        self.peers = {
            name: Peer.install(name) for name in PEERS if name in wanted & {*args.engines}
        }
        self.outgrown: set[tuple[str, str]] = set()

    def run(self, workload: Workload) -> list[Outcome]:
        weir = measure_weir(workload) if "weir" in self.args.engines else None
        names = [name for name in self.peers if name in PLANS[workload.name].peers]
        peers = [self.run_peer(name, workload) for name in names]
        if weir is None:
            return peers
        peers = [cross_check(peer, weir, workload) for peer in peers]
        rates = [peer.stats.event_rate for peer in peers if peer.stats and not peer.wrong]
        note = f"**{weir.event_rate / max(rates):.1f} times** the best peer" if rates else ""
        return [Outcome("weir", weir, note), *peers]

    def run_peer(self, name: str, workload: Workload) -> Outcome:
        peer = self.peers[name]
        if peer is None:
            rate = BASELINES.get((name, workload.name, workload.query_count))
            baseline = f"; stated baseline {short(rate)}, from another machine" if rate else ""
            return Outcome(name, note=f"could not be installed{baseline}")
        if (name, workload.name) not in self.outgrown:
            options = PLANS[workload.name].peers[name]
            if stats := peer.run(
                workload, options, self.args.register_seconds, self.args.run_seconds
            ):
                if stats.events == 0:
                    return Outcome(name, note="reads no input, since no query can match")
                return Outcome(name, stats)
            self.outgrown.add((name, workload.name))
        return Outcome(name, note=f"not registered within {self.args.register_seconds:g} s")


def cross_check(peer: Outcome, weir: Stats, workload: Workload) -> Outcome:
    """Compares a peer's result count with Weir's over the events that the peer got through."""
    if peer.stats is None:
        return peer
    read, found = peer.stats.events_read, peer.stats.results
    expected = weir.results if read == weir.events else count_weir_results(workload, read)
    verdict = "as in Weir" if found == expected else f"**but Weir has {expected:,}**"
    note = f"{found:,} results in {read:,} events, {verdict}"
    return replace(peer, note=note, wrong=found != expected)


def figures(stats: Stats | None) -> list[str]:
    if stats is None:
        return [""] * 4
    return [
        short(stats.event_rate),
        short(stats.queries / stats.register_cpu_seconds),
        f"{stats.peak_rss_bytes / 1e6:,.0f} MB",
        short(stats.results / stats.events_read),
    ]


def compare_engines(workloads: list[Workload], args: argparse.Namespace) -> bool:
    """Prints the main table, and says whether all result counts agreed."""
    comparison = Comparison(args)
    prepare(workloads)  # First, so that nothing is said amid the table.
    titles = (
        "Events per CPU-second",
        "Registered per CPU-second",
        "Peak memory",
        "Results per event",
    )
    print_header("Engine", *titles, "")
    agreed = True
    for workload in workloads:
        size = f"{workload.query_count:,}"
        for outcome in comparison.run(workload):
            engine = outcome.engine.title()
            print_row(workload.name, size, engine, *figures(outcome.stats), outcome.note)
            agreed &= not outcome.wrong
    return agreed


def compare_variants(workloads: list[Workload]) -> bool:
    """Prints Weir against itself, and says whether all result counts agreed."""
    chosen = {w.name: w for w in workloads if w.query_count <= VARIANT_SIZE}
    prepare(replace(workload, format="csv") for workload in chosen.values())
    rows = []
    agreed = True
    for workload in chosen.values():
        say(f"measuring {workload.name} on one thread, on two, and as CSV")
        one, two = (measure_weir(workload, f"--threads={threads}") for threads in (1, 2))
        csv = measure_weir(replace(workload, format="csv"), "--threads=2")
        if not (one.results == two.results == csv.results or PLANS[workload.name].changing):
            say(f"result counts differ: {one.results:,}, {two.results:,} and {csv.results:,}")
            agreed = False
        wall_rates = [stats.events / stats.run_wall_seconds for stats in (two, one)]
        rows.append((workload, "Two threads against one, events per wall second", wall_rates))
        cpu_rates = [csv.event_rate, two.event_rate]
        rows.append((workload, "CSV against JSON, events per CPU-second", cpu_rates))
    print_header("Weir against itself", "Rates", "Ratio")
    for workload, title, (rate, base) in rows:
        rates = f"{short(rate)} against {short(base)}"
        print_row(workload.name, f"{workload.query_count:,}", title, rates, f"{rate / base:.2f}")
    return agreed


def verify(workload: Workload) -> bool:
    """Has verify.py check Weir's results, from JSON and from CSV, against DuckDB."""
    variants = (workload, replace(workload, format="csv"))
    prepare(variants)
    correct = True
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        for file in (workload.schema, workload.queries, workload.events):
            Path(folder, file.name).symlink_to(file)
        results = Path(folder, "results.out")
        for variant in variants:
            run_weir(variant, results=results)
            title = f"{variant.name}, {variant.query_count:,} queries, {variant.format}"
            print(f"{title}, seed {variant.seed}: ", end="", flush=True)
            command = [sys.executable, str(BENCH / "verify.py"), folder, str(results)]
            correct &= subprocess.run(command, check=False).returncode == 0
    return correct


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    engines = ["weir", *PEERS]
    add("--workloads", nargs="+", choices=PLANS, default=list(PLANS))
    add("--engines", nargs="+", choices=engines, default=engines)
    add("--sizes", nargs="+", type=positive, metavar="N", help="numbers of queries")
    add("--events", type=positive, metavar="N", help="number of events")
    add("--seed", type=int, default=1)
    add("--register-seconds", type=positive, default=20, help="a peer's time to register")
    add("--run-seconds", type=positive, default=4, help="a peer's time to warm up, then to run")
    add("--verify", action="store_true", help="check results against DuckDB instead of measuring")
    return parser.parse_args()


def choose_workloads(args: argparse.Namespace) -> list[Workload]:
    workloads = []
    for name in args.workloads:
        plan = PLANS[name]
        sizes = args.sizes or (plan.sizes[-1:] if args.verify else plan.sizes)
        events = args.events or (plan.verify_events if args.verify else plan.events)
        workloads += [Workload(name, size, events, args.seed) for size in sorted(sizes)]
    return workloads


def main() -> int:
    args = parse_arguments()
    workloads = choose_workloads(args)
    if args.verify:
        checks = [verify(workload) for workload in workloads]
    else:
        checks = [compare_engines(workloads, args)]
        if "weir" in args.engines:
            checks.append(compare_variants(workloads))
            if windows := [workload for workload in workloads if workload.name == "windows"]:
                checks.append(compare_scales(windows[-1]))
    return 0 if all(checks) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed with status {error.returncode}")
    except KeyboardInterrupt:
        sys.exit(130)
