"""Daily and hourly figures over files with the quirks of real ones, against plain Python."""

import csv
import gzip
import io
import random
from collections import defaultdict
from datetime import datetime, timedelta

import pytest
from running import run

START = datetime(2017, 3, 1)


def storm_reports(folder, rng):
    """Gzipped and in no order, with upper-case headers, quoted numbers and long quoted text."""
    rows = [
        (
            START + timedelta(minutes=rng.randrange(40 * 24 * 60)),
            rng.choice(["Hail", "Flash Flood", "Wind, high"]),
            rng.choice([None, rng.randrange(400) / 4]),
        )
        for _ in range(5000)
    ]
    path = folder / "storms.csv.gz"
    with gzip.open(path, "wt") as file:
        file.write("BEGAN,KIND,NARRATIVE,AMOUNT\n")
        for time, kind, amount in rows:
            spelled = time.strftime("%d-%b-%y %H:%M:%S").upper()
            narrative = 'Trees fell, and a ""wall"" of dust\nfollowed. ' * rng.randrange(20)
            number = "" if amount is None else f'"{amount:.2f}"'
            file.write(f'"{spelled}","{kind}","{narrative}",{number}\n')
    return path, rows


def sensor_readings(folder, rng):
    """In order but for one hour that repeats, with NA for null and no final newline."""
    times = [START + timedelta(minutes=5 * n) for n in range(3000)]
    times[1212:1212] = times[1200:1212]
    rows = [(time, "pump", None if rng.random() < 0.4 else rng.gauss(80, 9)) for time in times]
    path = folder / "sensor.csv"
    records = (f"{time},{kind},{'NA' if amount is None else amount}" for time, kind, amount in rows)
    path.write_text("\n".join(["began,kind,amount", *records]))
    return path, rows


def expected_figures(rows, unit):
    groups = defaultdict(list)
    for time, kind, amount in rows:
        start = time.replace(minute=0, hour=time.hour if unit == "hour" else 0)
        groups[start, kind].append(amount)
    figures = {}
    for key, amounts in groups.items():
        known = [amount for amount in amounts if amount is not None]
        spread = [sum(known) / len(known), max(known)] if known else [None, None]
        figures[key] = pytest.approx([len(amounts), len(known), *spread])
    return figures


def figures_of(done):
    _header, *rows = csv.reader(io.StringIO(done.stdout))
    figures = {
        (datetime.fromisoformat(start[:19]), kind): [float(n) if n else None for n in numbers]
        for start, kind, *numbers in rows
    }
    assert len(figures) == len(rows)
    return figures


FIGURES = "kind, count(*), count(amount), avg(amount), max(amount)"
TUMBLE = f"SELECT window_start, {FIGURES} FROM tumble(f, began, interval '1 UNIT') GROUP BY 1, 2"
TRUNCATE = f"SELECT date_trunc('UNIT', began), {FIGURES} FROM f GROUP BY 1, 2"
DECLARED = "CREATE STREAM f (began timestamp, kind text, amount numeric) WITH (event_time='began');"


@pytest.mark.parametrize("write", [storm_reports, sensor_readings])
@pytest.mark.parametrize("unit", ["day", "hour"])
@pytest.mark.parametrize(
    "sql", [TUMBLE, TRUNCATE, DECLARED + TUMBLE], ids=["tumble", "truncated", "declared"]
)
def test_every_row_counts_with_no_set_up(tmp_path, write, unit, sql):
    path, rows = write(tmp_path, random.Random(1))
    done = run(sql.replace("UNIT", unit), f"--input=f={path}", "--output=csv")
    assert (done.returncode, done.stderr) == (0, "")
    assert figures_of(done) == expected_figures(rows, unit)


@pytest.mark.parametrize(("lateness", "late"), [("1 hour", 0), ("30 minutes", 5), ("0", 11)])
def test_the_lateness_decides_how_much_of_a_repeated_hour_counts(tmp_path, lateness, late):
    path, rows = sensor_readings(tmp_path, random.Random(1))
    options = [f"--input=f={path}", f"--option=f.lateness={lateness}", "--output=csv"]
    done = run(DECLARED + TUMBLE.replace("UNIT", "hour"), *options)
    del rows[1212 : 1212 + late]
    assert figures_of(done) == expected_figures(rows, "hour")
    assert done.returncode == (3 if late else 0)
    assert done.stderr.startswith(f"{late} rows were late") == (late > 0)
