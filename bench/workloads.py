"""Runs generate.py, and keeps what it writes under build/bench/workloads."""

import hashlib
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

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
    def schema(self) -> Path:
        return self.queries.with_name("schema.sql")

    @property
    def queries(self) -> Path:
        return self._generate(queries=self.query_count) / "queries.sql"

    @property
    def events(self) -> Path:
        """The file is named after its stream."""
        folder = self._generate(events=self.event_count, format=self.format)
        return next(folder.glob(f"*.{self.format}"))

    def prepare(self) -> tuple[Path, Path, Path]:
        """Generates all three files now."""
        return self.schema, self.queries, self.events

    def _generate(self, queries: int = 0, events: int = 0, format: str = "jsonl") -> Path:
        version = hashlib.sha256(GENERATOR.read_bytes()).hexdigest()[:8]
        cache = BUILD / "bench" / "workloads" / version
        folder = cache / f"{self.name}-seed{self.seed}-q{queries}-e{events}-{format}"
        if not folder.exists():
            say(f"generating {folder.name}")
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                draft = Path(scratch, "draft")
                options = [f"--queries={queries}", f"--events={events}", f"--seed={self.seed}"]
                subprocess.run(
                    [sys.executable, GENERATOR, self.name, draft, *options, f"--format={format}"],
                    check=True,
                )
                draft.rename(folder)
        return folder


def say(message: str) -> None:
    """Progress goes to standard error, so that standard output holds only the report."""
    print(message, file=sys.stderr, flush=True)
