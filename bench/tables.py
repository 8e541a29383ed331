"""Times a stream's join to a large table, beside the same rows as one query each."""

import argparse
import csv
import ipaddress
import json
import random
import string
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

WEIR = Path(__file__).parents[1] / "build/release/weir"
COPIES = 20  # The stream repeats, since Python makes rows slowly.
Row = tuple[object, ...]


@dataclass
class Case:
    """`event` makes a row of the stream, given a row of the table that it may come near."""

    stream: str
    table: str
    condition: str  # With {0}, {1} and so on for the table's columns.
    row: Callable[[], Row]
    event: Callable[[Row], Row]


def word() -> str:
    return "".join(random.choices(string.ascii_lowercase, k=9))


def span(extent: float, width: float) -> Row:
    low = random.uniform(0, extent)
    return (round(low, 6), round(low + random.uniform(0, width), 6))


def spot() -> Row:
    return (round(random.uniform(0, 20), 6), round(random.uniform(0, 20), 6))


CASES = {
    "keys": Case(
        "k bigint", "k bigint", "s.k = {0}", lambda: (random.getrandbits(62),), lambda row: row
    ),
    "ranges": Case(
        "symbol text, price float8",
        "symbol text, low float8, high float8",
        "s.symbol = {0} AND price BETWEEN {1} AND {2}",
        lambda: (f"S{random.randrange(1000)}", *span(1000, 1)),
        lambda row: (row[0], round(random.uniform(0, 1000), 2)),
    ),
    "networks": Case(
        "ip inet",
        "net cidr",
        "ip << {0}",
        lambda: (ipaddress.IPv4Network((random.getrandbits(32), random.randrange(19, 29)), False),),
        lambda _: (ipaddress.IPv4Address(random.getrandbits(32)),),
    ),
    "patterns": Case(
        "message text",
        "pattern text",
        "message LIKE {0}",
        lambda: (f"%{word()}%",),
        lambda row: (f"{word()} {random.choice([str(row[0])[1:-1], word()])} {word()} {word()}",),
    ),
    "boxes": Case(
        "x float8, y float8",
        "west float8, east float8, south float8, north float8",
        "x BETWEEN {0} AND {1} AND y BETWEEN {2} AND {3}",
        lambda: (*span(20, 0.03), *span(20, 0.03)),
        lambda _: spot(),
    ),
}


def write(path: Path, rows: list[Row], copies: int = 1) -> None:
    with path.open("w") as file:
        csv.writer(file).writerows((number, *row) for number, row in enumerate(rows))
    path.write_bytes(path.read_bytes() * copies)


def run(folder: Path, script: str, *inputs: str) -> dict[str, float]:
    (folder / "run.sql").write_text(script)
    command = [str(WEIR), "run", "run.sql", "--threads=1", "--output=none", "--stats=stats.json"]
    subprocess.run([*command, *(f"--input={name}" for name in inputs)], cwd=folder, check=True)
    stats: dict[str, float] = json.loads((folder / "stats.json").read_text())
    stats["cpu"] = stats["register_cpu_seconds"] + stats["run_cpu_seconds"]
    return stats


def measure(name: str, size: int, events: int, folder: Path) -> None:
    case = CASES[name]
    random.seed(name)
    rows = [case.row() for _ in range(size)]
    stream_rows = [case.event(random.choice(rows)) for _ in range(events // COPIES)]
    write(folder / "t.csv", rows)
    write(folder / "s.csv", stream_rows, COPIES)

    stream = f"CREATE STREAM s (n bigint, {case.stream}) WITH (header = false);\n"
    columns = [f"t.{column.split()[0]}" for column in case.table.split(", ")]
    join = (
        f"CREATE TABLE t (id bigint PRIMARY KEY, {case.table}) WITH (header = false);\n"
        f"SELECT n, id FROM s JOIN t ON {case.condition.format(*columns)}"
    )
    queries = "".join(
        f"SELECT n FROM s WHERE {case.condition.format(*(repr(str(value)) for value in row))};\n"
        for row in rows
    )
    results = set()
    for form, script, table in (("table", join, ["t=t.csv"]), ("queries", queries, [])):
        stats = run(folder, stream + script, "s=s.csv", *table)
        results.add(stats["results"])
        print(
            f"| {name} | {form} | {stats['cpu']:.1f} s"
            f" | {stats['peak_rss_bytes'] / 2**20:.0f} MB | {stats['results'] / events:.2f} |",
            flush=True,
        )
    if len(results) > 1:
        raise SystemExit(f"{name}: the table and the queries give different numbers of results")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--events", type=int, default=10_000_000)
    arguments = parser.parse_args()
    print("| Case | As | CPU, set-up included | Peak memory | Matches per event |")
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.cases:
            measure(name, arguments.rows, arguments.events, Path(folder))


if __name__ == "__main__":
    main()
