#!/usr/bin/env python3
"""Check the output of `weir run --output jsonl` on a workload against DuckDB.

Each checked query runs alone, as batch SQL, over the whole input. Half of the
sample is drawn from all queries (finds missing rows), half from those that
produced rows (finds wrong ones). Needs the `duckdb` Python package.
"""

import argparse
import json
import math
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from ipaddress import IPv4Network
from pathlib import Path
from uuid import UUID

import duckdb

Row = tuple[object, ...]

WINDOW = re.compile(r"(?:tumble|hop)\((\w+), (\w+), (interval '[^']+')(?:, (interval '[^']+'))?\)")
SESSION = re.compile(r"session\((\w+), (\w+), (interval '[^']+'), (\w+)\)")
NOW = re.compile(r"(FROM (\w+) WHERE .*?(\w+) > )now\(\)")
LATENESS = "interval '1 second'"  # of every stream that generate.py declares
REGEX_MATCH = re.compile(r"(\w+) ~ ('[^']*')")
IN_NETWORK = re.compile(r"(\w+) << '([^']*)'")
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d")

# DuckDB's inet is an extension that it would have to download, so addresses load as text.
DUCKDB_TYPES = {"timestamptz": "timestamp", "jsonb": "json", "inet": "text"}


def window_as_batch_sql(call: re.Match[str]) -> str:
    stream, time, slide, size = call.groups()
    size = size or slide
    newest = f"time_bucket({slide}, {time}, timestamp '1970-01-01')"
    return (
        f"(SELECT s.*, {newest} - k::int * {slide} AS window_start, "
        f"window_start + {size} AS window_end "
        f"FROM {stream} s, range(ceil(epoch({size}) / epoch({slide}))::int) hops(k) "
        f"WHERE {time} < window_end)"
    )


def session_as_batch_sql(call: re.Match[str]) -> str:
    stream, time, gap, key = call.groups()
    in_order = f"OVER (PARTITION BY {key} ORDER BY {time})"
    whole = f"OVER (PARTITION BY {key}, starts_so_far)"
    starts = f"SELECT *, {time} >= lag({time}) {in_order} + {gap} AS starts FROM {stream}"
    numbered = f"SELECT *, count(*) FILTER (starts) {in_order} AS starts_so_far FROM ({starts})"
    return (
        f"(SELECT *, min({time}) {whole} AS window_start, "
        f"max({time}) {whole} + {gap} AS window_end FROM ({numbered}))"
    )


def in_network_as_batch_sql(term: re.Match[str]) -> str:
    network = IPv4Network(term[2])
    first, last = (list(address.packed) for address in (network[0], network[-1]))
    return f"string_split({term[1]}, '.')::integer[] BETWEEN {first} AND {last}"


def as_batch_sql(query: str) -> str:
    query = IN_NETWORK.sub(in_network_as_batch_sql, query)
    query = SESSION.sub(session_as_batch_sql, query)
    # now() is the watermark, which the end of the input does not move.
    query = NOW.sub(rf"\1(SELECT max(\3) FROM \2) - {LATENESS}", query)
    # DuckDB's ~ matches the whole string; PostgreSQL's matches anywhere in it.
    return WINDOW.sub(window_as_batch_sql, REGEX_MATCH.sub(r"regexp_matches(\1, \2)", query))


def load(folder: Path) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect()
    schema = (folder / "schema.sql").read_text()
    for name, columns in re.findall(r"CREATE STREAM (\w+) \((.*?)\) WITH", schema):
        declared = re.sub(r"\w+", lambda word: DUCKDB_TYPES.get(word[0], word[0]), columns)
        db.execute(f"CREATE TABLE {name} ({declared})")
        db.execute(f"COPY {name} FROM '{folder / name}.jsonl' (FORMAT json)")
    return db


def comparable(value: object) -> object:
    if isinstance(value, str) and TIMESTAMP.match(value):
        value = datetime.fromisoformat(value)
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
    if isinstance(value, UUID):
        return str(value)
    return float(value) if isinstance(value, Decimal) else value


def net_results(lines: Iterable[str]) -> dict[str, list[Row]]:
    """Each query's rows once all of its changes are applied."""
    counts: dict[str, Counter[Row]] = defaultdict(Counter)
    for change in map(json.loads, lines):
        row = tuple(map(comparable, change["row"].values()))
        counts[change["query"]][row] += change["diff"]
        if counts[change["query"]][row] < 0:
            sys.exit(f"{change['query']} took back a row that it never added: {row}")
    return defaultdict(list, {name: list(rows.elements()) for name, rows in counts.items()})


def same_value(a: object, b: object) -> bool:
    if isinstance(a, (int, float)) and isinstance(b, (int, float)):
        return math.isclose(a, b, rel_tol=1e-13, abs_tol=1e-6)
    return a == b


def same_rows(got: list[Row], want: list[Row]) -> bool:
    def order(row: Row) -> list[tuple[bool, object]]:
        return [(value is None, value) for value in row]

    return len(got) == len(want) and all(
        len(a) == len(b) and all(map(same_value, a, b))
        for a, b in zip(sorted(got, key=order), sorted(want, key=order), strict=True)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", type=Path, help="a folder that generate.py wrote")
    parser.add_argument("results", type=Path, help="the JSON lines that the engine printed")
    parser.add_argument("--sample", type=int, default=400, help="how many queries to check")
    args = parser.parse_args()

    text = (args.workload / "queries.sql").read_text()
    queries = dict(re.findall(r"^CREATE QUERY (\w+) AS (.*);$", text, re.MULTILINE))
    with open(args.results) as lines:
        got = net_results(lines)

    rng = random.Random(0)
    names = sorted(queries)
    if len(names) > args.sample:
        half = args.sample // 2
        names = rng.sample(names, half) + rng.sample(sorted(got), min(half, len(got)))

    db = load(args.workload)
    wrong = expected_rows = 0
    for name in names:
        rows = db.execute(as_batch_sql(queries[name])).fetchall()
        want = [tuple(map(comparable, row)) for row in rows]
        expected_rows += len(want)
        if not same_rows(got[name], want):
            wrong += 1
            print(f"{name}: got {len(got[name])} rows, want {len(want)}: {queries[name]}")
    if expected_rows == 0:
        print("nothing was checked: no sampled query has a result; use more events")
        return 1
    print(f"{wrong} of {len(names)} queries wrong ({expected_rows} rows expected)")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
