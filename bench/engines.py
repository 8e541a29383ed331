"""Runs one engine on one workload, and returns what it measured."""

import contextlib
import fcntl
import itertools
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO

from workloads import BENCH, BUILD, Workload, say

WEIR = BUILD / "release" / "weir"
PIPE_BYTES = 1 << 20
OVER_BUDGET = 4  # the exit status of a driver that ran out of time to register


@dataclass(frozen=True)
class Stats:
    """The fields of `weir run --stats`, which the peers' drivers print too."""

    queries: int
    events: int
    results: int
    register_cpu_seconds: float
    run_cpu_seconds: float
    peak_rss_bytes: int
    run_wall_seconds: float = 0
    warm_up_events: int = 0  # not timed, but their results are counted

    @staticmethod
    def parse(text: str) -> "Stats":
        known = {field.name for field in fields(Stats)}
        return Stats(**{key: value for key, value in json.loads(text).items() if key in known})

    @property
    def events_read(self) -> int:
        return self.warm_up_events + self.events

    @property
    def event_rate(self) -> float:
        return self.events / self.run_cpu_seconds


def run_weir(workload: Workload, *options: str, results: Path = Path(os.devnull)) -> Stats:
    events = f"--input={workload.stream}={workload.events}"
    return _run_weir([workload.schema, workload.queries, events, *options], (), results)


def measure_weir(workload: Workload, *options: str) -> Stats:
    """The middle of three runs by rate, which discounts a first that finds the file cold."""
    runs = [run_weir(workload, *options) for _ in range(3)]
    return sorted(runs, key=lambda stats: stats.event_rate)[1]


def pipe_to_weir(scripts: Sequence[str | Path], stream: str, events: Iterable[bytes]) -> Stats:
    return _run_weir([*scripts, f"--input={stream}=-"], events, Path(os.devnull))


def count_weir_results(workload: Workload, event_count: int) -> int:
    """How many results Weir finds in the first events of a workload."""
    with workload.events.open("rb") as lines:
        first = itertools.islice(lines, event_count)
        return pipe_to_weir([workload.schema, workload.queries], workload.stream, first).results


def feed(pipe: IO[bytes], events: Iterable[bytes]) -> None:
    """Writes the events, for as long as they are read, and closes the pipe."""
    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    with contextlib.suppress(BrokenPipeError), pipe:
        pipe.writelines(events)


def _run_weir(arguments: list[str | Path], piped: Iterable[bytes], results: Path) -> Stats:
    with tempfile.TemporaryDirectory() as scratch, results.open("wb") as output:
        stats = Path(scratch, "stats.json")
        command = [WEIR, "run", *arguments, "--output=jsonl", f"--stats={stats}"]
        log = Path(scratch, "log")  # Notices and progress would land amid a table.
        with (
            log.open("wb") as errors,
            subprocess.Popen(
                command, PIPE_BYTES, stdin=subprocess.PIPE, stdout=output, stderr=errors
            ) as weir,
        ):
            assert weir.stdin is not None
            feed(weir.stdin, piped)
        if weir.returncode != 0:
            say(log.read_text())
            raise subprocess.CalledProcessError(weir.returncode, command)
        return Stats.parse(stats.read_text())


@dataclass(frozen=True)
class Peer:
    """An engine on the JVM, whose driver is in bench/peers/<name>."""

    name: str
    classpath: str

    @staticmethod
    def install(name: str) -> "Peer | None":
        """Fetches the peer and compiles its driver. None if Maven cannot fetch it."""
        source = BENCH / "peers" / name
        home = BUILD / "bench" / name
        pom, jars = source / "pom.xml", home / "classpath"
        if not jars.exists() or jars.stat().st_mtime < pom.stat().st_mtime:
            say(f"fetching {name} with Maven")
            maven = [
                "mvn",
                "--batch-mode",
                "--quiet",
                f"--file={pom}",
                "dependency:build-classpath",
            ]
            maven += [f"-Dmdep.outputFile={jars}", "-Dmdep.regenerateFile=true"]
            fetch = subprocess.run(maven, capture_output=True, text=True, check=False)
            if fetch.returncode != 0:
                say(fetch.stdout + fetch.stderr)
                return None
        classpath = f"{home}:{source}:{jars.read_text()}"
        files = [*source.glob("*.java"), *(BENCH / "peers" / "driver").glob("*.java")]
        subprocess.run(["javac", "-proc:none", "-d", home, "-cp", classpath, *files], check=True)
        return Peer(name, classpath)

    def run(
        self,
        workload: Workload,
        java_options: tuple[str, ...],
        register_seconds: float,
        run_seconds: float,
    ) -> Stats | None:
        """None if the queries could not be registered in time."""
        # The serial collector spends the least CPU time, which is what is compared.
        java = ["java", "-XX:+UseSerialGC", "-XX:MaxRAMPercentage=50", *java_options]
        files = [workload.schema, workload.queries, workload.events]
        budget = [str(register_seconds), str(run_seconds)]
        with tempfile.TemporaryDirectory() as scratch:
            java += [f"-Djava.io.tmpdir={scratch}", "-cp", self.classpath]
            command = [*java, "Driver", *map(str, files), *budget]
            driver = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if driver.returncode == OVER_BUDGET:
            return None
        driver.check_returncode()
        return Stats.parse(driver.stdout)
