"""Event time through `weir run`: many files, pipes and followed files."""

import datetime
import json
import random
import resource
import subprocess
from pathlib import Path

import pytest

WEIR = str(Path(__file__).parents[2] / "build/release/weir")
STREAM = "CREATE STREAM s (ts timestamptz) WITH (event_time = 'ts', lateness = '0');"
MINUTES = "SELECT window_start, count(*) AS n FROM tumble(s, ts, interval '1 minute') GROUP BY 1"


def stamp(seconds):
    ten = datetime.datetime(2026, 3, 1, 10)
    return (ten + datetime.timedelta(seconds=seconds)).isoformat() + "Z"


def lines(seconds):
    return "".join(json.dumps({"ts": stamp(second)}) + "\n" for second in seconds)


def run(sql, *arguments, **options):
    command = [WEIR, "run", "-e", sql, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)


def counts(done):
    rows = [json.loads(line)["row"] for line in done.stdout.splitlines()]
    return [(row["window_start"], row["n"]) for row in rows]


def allow_few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("globbed", [True, False])
def test_a_thousand_files_in_any_order_need_few_descriptors(tmp_path, declared, globbed):
    minutes = random.Random(1).sample(range(1000), 1000)
    for number, minute in enumerate(minutes):
        (tmp_path / str(number)).write_text(lines(range(minute * 60, minute * 60 + 60, 20)))
    paths = [tmp_path / "*"] if globbed else tmp_path.iterdir()
    arguments = [f"--input=s={path}" for path in paths]
    if not declared:
        arguments += ["--option=s.event_time=ts", "--option=s.lateness=0"]
    done = run(STREAM * declared + MINUTES, *arguments, preexec_fn=allow_few_descriptors)
    assert (done.returncode, done.stderr) == (0, "")
    assert counts(done) == [(stamp(minute * 60), 3) for minute in range(1000)]


@pytest.mark.parametrize("threads", ["1", "4"])
def test_overlapping_files_make_only_their_own_rows_late(tmp_path, threads):
    for name in "abc":
        (tmp_path / name).write_text(lines([*range(30_000), 5]))
    done = run(STREAM + MINUTES, "--input", f"s={tmp_path}/*", "--threads", threads)
    assert done.returncode == 3
    assert counts(done) == [(stamp(minute * 60), 180) for minute in range(500)]
    assert done.stderr.count("behind the watermark") == 3
    for name in "abc":
        assert f"{tmp_path / name}:30001" in done.stderr


def test_a_pipe_is_finite_and_needs_no_lateness():
    done = run(MINUTES, "--input", "s=-", "--option", "s.event_time=ts", input=lines([70, 5, 80]))
    assert (done.returncode, counts(done)) == (0, [(stamp(0), 1), (stamp(60), 2)])


def test_a_window_of_arrival_time_closes_while_nothing_arrives():
    query = "SELECT count(*) AS n FROM tumble(s, _time, interval '100 ms') GROUP BY window_end"
    command = ["timeout", "60", WEIR, "run", "-e", query, "--input", "s=-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        for _ in range(2):
            print('{"a": 1}', file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["row"] == {"n": 1}


def follow(path, options):
    return (
        f"CREATE STREAM s (ts timestamptz) WITH (event_time = 'ts'{options});"
        f"CREATE SOURCE f FOR s WITH (connector = 'file', path = '{path}', follow = true);"
        + MINUTES
    )


def test_a_followed_file_needs_a_lateness(tmp_path):
    done = run(follow(tmp_path / "*", ""))
    assert done.returncode == 1
    assert "lateness" in done.stderr


@pytest.mark.parametrize(("follow_clock", "windows"), [("false", [2]), ("true", [2, 1])])
def test_an_empty_followed_file_stops_holding_once_it_is_idle(tmp_path, follow_clock, windows):
    (tmp_path / "busy").write_text(lines([10, 40, 65]))
    (tmp_path / "empty").touch()
    options = f", lateness = '0', idle_timeout = '100 ms', follow_clock = {follow_clock}"
    command = ["timeout", "60", WEIR, "run", "-e", follow(tmp_path / "*", options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            found = [json.loads(process.stdout.readline())["row"]["n"] for _ in windows]
        finally:
            process.terminate()
    assert found == windows
