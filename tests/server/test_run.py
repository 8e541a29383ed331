"""`weir run` as users call it: arguments, output formats, exit status, signals and terminals."""

import csv
import io
import json
import os
import pty
import resource
import signal
import subprocess

import pytest
from running import WEIR, lines, run, start

STREAM = "CREATE STREAM s (n integer, word text);"
FILTER = STREAM + "SELECT n FROM s"


def test_jsonl_is_the_default_in_a_pipe():
    done = run(
        "CREATE STREAM s (id bigint, price numeric, ts timestamptz, doc jsonb, x float8);"
        'CREATE QUERY "q""17" AS SELECT *, id FROM s',
        rows='{"id":9007199254740993,"price":10.50,"ts":"2026-03-01 11:00+01","doc":[1],"x":"NaN"}',
    )
    assert done.stdout == (
        '{"query":"q\\"17","diff":1,"row":{"id":9007199254740993,"price":10.50,'
        '"ts":"2026-03-01T10:00:00Z","doc":[1],"x":"NaN","id_2":9007199254740993}}\n'
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_csv_has_one_header_for_all_queries():
    done = run(
        STREAM + "CREATE QUERY a AS SELECT n, word FROM s WHERE n = 1;"
        "CREATE QUERY b AS SELECT n * 2 AS twice, n FROM s WHERE n = 2",
        "--output=csv",
        rows=lines({"n": 1, "word": 'say "hi",\nthen'}, {"n": 2}),
    )
    assert list(csv.reader(io.StringIO(done.stdout))) == [
        ["query", "n", "word", "twice"],
        ["a", "1", 'say "hi",\nthen', ""],
        ["b", "2", "", "4"],
    ]


def test_csv_keeps_text_from_becoming_a_formula():
    words = ["=1+1", "@SUM(A1)", "-5", "", None]
    done = run(
        STREAM + "SELECT n, word FROM s",
        "--output=csv",
        rows=lines(*({"n": -1, "word": word} for word in words)),
    )
    assert done.stdout == "n,word\n-1,'=1+1\n-1,'@SUM(A1)\n-1,-5\n-1,\"\"\n-1,\n"


def test_table_aligns_columns_and_escapes_control_characters():
    done = run(
        STREAM + "SELECT word, n FROM s",
        "--output=table",
        rows=lines({"n": 5, "word": "東京"}, {"n": 100, "word": "\x1b[2J"}, {}),
    )
    assert done.stdout.splitlines() == [
        " word    | n",
        "---------+------",
        " 東京    |    5",
        " \\x1B[2J |  100",
        " NULL    | NULL",
    ]


def test_trouble_is_counted_and_summarised(tmp_path):
    stats = tmp_path / "stats.json"
    done = run(
        STREAM + "CREATE QUERY q AS SELECT 12 / n FROM s",
        f"--stats={stats}",
        rows=lines({"n": 3}, {"n": 0}) + "{broken\n" * 7,
    )
    assert done.returncode == 3
    assert "7 records were rejected; the first 5" in done.stderr
    assert ':2: query "q": division by zero' in done.stderr
    figures = json.loads(stats.read_text())
    counts = {"queries": 1, "events": 2, "results": 1, "rejected": 7, "late": 0, "query_errors": 1}
    assert figures.items() >= counts.items()
    for key in ("register_cpu_seconds", "run_cpu_seconds", "run_wall_seconds", "peak_rss_bytes"):
        assert figures[key] > 0


def test_an_error_in_a_script_shows_its_place_and_prints_no_rows(tmp_path):
    script = tmp_path / "rules.sql"
    script.write_text(f"{STREAM}\nSELECT 1;\nSELECT wrod FROM s;\n")
    done = subprocess.run([WEIR, "run", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == (
        f'error 42703 at {script}:3:8: stream "s" has no column "wrod"\n'
        "  SELECT wrod FROM s\n"
        "         ^^^^\n"
        'hint: did you mean "word"?\n'
    )


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["run"],
        ["run", "-e", "SELECT 1", "--output", "xml"],
        ["run", "-e", "SELECT 1", "--threads", "0"],
        ["run", "-e", "SELECT 1", "--memory", "lots"],
        ["run", "-e", "SELECT 1", "--input", "trades.csv"],
        ["run", "-e", "SELECT 1", "--input", "a=-", "--input", "b=-"],
        ["run", "-e", "SELECT 1", "--option", "format=csv"],
    ],
)
def test_bad_usage(arguments):
    done = subprocess.run([WEIR, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--input", "s=/no/such/file"], "/no/such/file"),
        (["--input", "ss=-"], 'did you mean "s"'),
        (["--option", "t.format=csv"], '"t"'),
        (["--option", "s.formt=csv"], 'did you mean "format"'),
        (["--stats", "/no/such/folder/stats"], "cannot write"),
        (["--memory", "1.5MB"], "--memory"),
        (["missing.sql"], 'cannot read "missing.sql"'),
    ],
)
def test_failure_names_its_cause(arguments, message):
    done = run(FILTER, *arguments)
    assert done.returncode == 1
    assert message in done.stderr


def test_an_input_stands_in_for_the_declared_source():
    done = run(
        "CREATE STREAM s (ts timestamptz);"
        "CREATE SOURCE feed FOR s WITH (connector = 'kafka', brokers = '127.0.0.1:1', topic = 't',"
        " format = 'json', epoch_unit = 'seconds');"
        "SELECT ts FROM s",
        rows="ts\n60\n",
    )
    assert json.loads(done.stdout)["row"] == {"ts": "1970-01-01T00:01:00Z"}
    assert 'in place of source "feed"' in done.stderr


def test_several_inputs_feed_one_undeclared_stream(tmp_path):
    (tmp_path / "a.csv").write_text("n\n1\n")
    (tmp_path / "b.jsonl").write_text(lines({"n": 2}))
    inputs = [f"--input=T={path}" for path in sorted(tmp_path.iterdir())]
    done = run("SELECT n + 1 AS m FROM t", *inputs, "--output=csv")
    assert done.stdout == "m\n2\n3\n"


def test_constant_rows_go_with_their_query():
    done = run(
        "CREATE QUERY a AS SELECT 1 AS n; CREATE QUERY b AS SELECT 2 AS n;"
        "DROP QUERY a; CREATE OR REPLACE QUERY b AS SELECT 3 AS n",
        "--output=csv",
    )
    assert done.stdout == "n\n3\n"


def test_an_empty_table_says_so():
    done = run(STREAM + "SELECT n FROM s WHERE n > 5", "--output=table", rows=lines({}, {"n": 1}))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "no results from 2 rows\n")


def test_stats_never_overwrite_an_input(tmp_path):
    path = tmp_path / "s.csv"
    path.write_text("n\n1\n")
    done = run("SELECT n FROM s", f"--input=s={path}", f"--stats={tmp_path}/./s.csv")
    assert (done.returncode, path.read_text()) == (2, "n\n1\n")


def test_a_large_expression_does_not_take_memory_for_each_term_and_row(tmp_path):
    stats, rows = tmp_path / "stats.json", tmp_path / "s.jsonl"
    rows.write_text(lines(*({"n": n} for n in range(1000))))
    doublings = "".join(f", a{i + 1} AS (SELECT n + n AS n FROM a{i})" for i in range(14))
    done = run(
        f"{STREAM} WITH a0 AS (SELECT n FROM s){doublings}"
        " SELECT 'x' || (n / (n <> 0)::int) AS m FROM a14",
        f"--input=s={rows}",
        f"--stats={stats}",
        "--output=csv",
    )
    assert done.stdout.split() == ["m", *(f"x{n << 14}" for n in range(1, 1000))]
    figures = json.loads(stats.read_text())
    assert figures["query_errors"] == 1
    assert figures["peak_rss_bytes"] < 200 << 20


def test_a_full_disk_is_a_failure():
    with open("/dev/full", "w") as full:
        done = subprocess.run([WEIR, "run", "-e", "SELECT 1"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"No space left" in done.stderr


def test_running_out_of_memory_is_a_clear_failure():
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))

    constants = "".join(f"SELECT repeat('{n}', 5000000);" for n in range(200))
    done = subprocess.run(
        [WEIR, "run", "-e", constants], preexec_fn=limit_memory, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (1, "error 53200: out of memory\n")


def test_a_signal_ends_the_wait_for_columns(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    command = [WEIR, "run", "-e", "SELECT n FROM s", "--input", f"s={pipe}"]
    # Opening the pipe waits until Weir has opened it too.
    with subprocess.Popen(command, stderr=subprocess.PIPE) as weir, open(pipe, "w"):
        weir.send_signal(signal.SIGINT)
        assert weir.wait(timeout=60) == 0
        assert weir.stderr.read() == b"interrupted after 0 rows\n"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_results_come_at_once_and_a_signal_ends_cleanly(tmp_path, stop):
    stats = tmp_path / "stats.json"
    with start(FILTER, f"--stats={stats}", stdout=subprocess.PIPE) as weir:
        weir.stdin.write(b'{"n":1}\n')
        assert json.loads(weir.stdout.readline())["row"] == {"n": 1}
        weir.send_signal(stop)
        assert weir.wait(timeout=60) == 0
    assert json.loads(stats.read_text())["results"] == 1


def test_a_closed_pipe_ends_the_run_quietly():
    with start(FILTER, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as weir:
        weir.stdout.close()
        weir.stdin.write(b'{"n":1}\n')
        assert weir.wait(timeout=60) == 0
        assert weir.stderr.read() == b""


def test_a_terminal_gets_a_table_and_progress():
    ours, theirs = pty.openpty()
    with start(FILTER, stdout=theirs, stderr=theirs) as weir:
        os.close(theirs)
        weir.stdin.write(b'{"n":42}\n')
        seen = b""
        while b"1 results" not in seen:
            seen += os.read(ours, 4096)
    os.close(ours)
    assert weir.returncode == 0
    assert b" n\r\n----\r\n 42\r\n" in seen
