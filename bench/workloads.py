"""Runs generate.py, and keeps what it writes under build/bench/workloads."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from generate import WORKLOADS

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parent / "build"
GENERATOR = BENCH / "generate.py"


@dataclass(frozen=True)
class Workload:
    """One engine run's input. Its files are generated when first asked for."""

    name: str
    query_count: int
    event_count: int
    seed: int = 1
    format: str = "jsonl"

    @property
    def stream(self) -> str:
        return WORKLOADS[self.name][0].name

    @property
    def schema(self) -> Path:
        return self.queries.with_name("schema.sql")

    @property
    def queries(self) -> Path:
        return self.queries_only().generate() / "queries.sql"

    @property
    def events(self) -> Path:
        return self.events_only().generate() / f"{self.stream}.{self.format}"

    def queries_only(self) -> "Workload":
        return Workload(self.name, self.query_count, 0, self.seed)

    def events_only(self) -> "Workload":
        """The workloads of one stream have the same events, so the first stands for all."""
        first = next(name for name, (stream, _) in WORKLOADS.items() if stream.name == self.stream)
        return Workload(first, 0, self.event_count, self.seed, self.format)

    def generate(self) -> Path:
        """Returns the folder."""
        version = hashlib.sha256(GENERATOR.read_bytes()).hexdigest()[:8]
        cache = BUILD / "bench" / "workloads" / version
        sizes = f"q{self.query_count}-e{self.event_count}"
        folder = cache / f"{self.name}-seed{self.seed}-{sizes}-{self.format}"
        if not folder.exists():
            say(f"generating {folder.name}")
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                draft = Path(scratch, "draft")
                options = [f"--queries={self.query_count}", f"--events={self.event_count}"]
                options += [f"--seed={self.seed}", f"--format={self.format}"]
                subprocess.run([sys.executable, GENERATOR, self.name, draft, *options], check=True)
                draft.rename(folder)
        return folder


def prepare(workloads: Iterable[Workload]) -> None:
    """Generates their files now, on every core."""
    halves = {half for w in workloads for half in (w.queries_only(), w.events_only())}
    largest_first = sorted(halves, key=lambda half: -half.event_count - half.query_count)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(Workload.generate, largest_first))


def say(message: str) -> None:
    """Progress goes to standard error, so that standard output holds only the report."""
    sys.stderr.write(message + "\n")
