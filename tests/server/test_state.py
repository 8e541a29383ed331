"""`weir run` with queries that keep state: changing results, windows, late rows and --memory."""

import json
import signal
import subprocess

import pytest
from running import WEIR, lines, run, start

WORDS = "CREATE STREAM s (n integer, word text);"
TOTALS = "SELECT word, sum(n) AS total FROM s GROUP BY 1"
TIMED = (
    "CREATE STREAM s (ts timestamptz, n integer) WITH (event_time = 'ts', lateness = '0 seconds');"
)
MINUTES = (
    "SELECT window_start, count(*) AS n FROM tumble(s, ts, interval '1 minute') "
    "GROUP BY window_start, window_end"
)
ROWS = lines({"word": "b", "n": 1}, {"word": "a", "n": 2}, {"n": 3}, {"word": "b", "n": 4})


def at(*times):
    return lines(*({"ts": f"2026-03-01T{time}Z", "n": 1} for time in times))


def next_change(weir):
    change = json.loads(weir.stdout.readline())
    return change["diff"], *change["row"].values()


def test_jsonl_takes_a_row_back_before_it_gives_the_new_one():
    with start(WORDS + TOTALS, stdout=subprocess.PIPE) as weir:
        weir.stdin.write(b'{"word":"a","n":1}\n')
        assert next_change(weir) == (1, "a", 1)
        weir.stdin.write(b'{"word":"a","n":2}\n')
        assert [next_change(weir), next_change(weir)] == [(-1, "a", 1), (1, "a", 3)]
    assert weir.returncode == 0


@pytest.mark.parametrize(
    ("order", "rows"),
    [
        ("", "a,2 b,5 ,3"),
        ("ORDER BY total DESC", "b,5 ,3 a,2"),
        ("ORDER BY word DESC LIMIT 2", ",3 b,5"),
        ("ORDER BY max(n)", "a,2 ,3 b,5"),
    ],
)
def test_csv_has_the_final_rows_in_order(order, rows):
    done = run(f"{WORDS} {TOTALS} {order}", "--output=csv", rows=ROWS)
    assert (done.returncode, done.stdout.split()) == (0, ["word,total", *rows.split()])


def test_a_value_that_only_orders_the_rows_is_no_part_of_them():
    sql = WORDS + "CREATE QUERY q AS SELECT word FROM s GROUP BY 1 ORDER BY sum(n) DESC LIMIT 2;"
    with start(sql, stdout=subprocess.PIPE) as weir:
        weir.stdin.write(b'{"word":"a","n":1}\n')
        assert next_change(weir) == (1, "a")
        assert weir.communicate(b'{"word":"a","n":2}\n', timeout=60)[0] == b""
    done = run(sql + "CREATE QUERY r AS SELECT * FROM q", "--output=csv", rows=ROWS)
    assert done.stdout.split() == ["query,word", "q,b", "q,", "r,b", "r,"]


def test_csv_from_a_source_that_never_ends_has_a_diff(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_text(lines({"word": "a", "n": 1}))
    source = f"CREATE SOURCE f FOR s WITH (connector = 'file', path = '{path}', follow = true);"
    command = [WEIR, "run", "-e", WORDS + source + TOTALS, "--output=csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as weir:
        try:
            assert [next(weir.stdout) for _ in range(2)] == ["diff,word,total\n", "1,a,1\n"]
            with path.open("a") as file:
                file.write(lines({"word": "a", "n": 2}))
            assert [next(weir.stdout) for _ in range(2)] == ["-1,a,1\n", "1,a,3\n"]
        finally:
            weir.terminate()


def test_a_table_in_a_pipe_has_appended_rows_and_then_the_final_ones():
    done = run(
        f"{WORDS} CREATE QUERY totals AS {TOTALS}; CREATE QUERY big AS SELECT n FROM s WHERE n > 3",
        "--output=table",
        rows=ROWS,
    )
    assert done.stdout.splitlines() == [
        " query | n",
        "-------+---",
        " big   | 4",
        "",
        " query  | word | total",
        "--------+------+-------",
        " totals | a    |     2",
        " totals | b    |     5",
        " totals | NULL |     3",
    ]


def test_an_aggregate_of_no_rows_has_a_row():
    done = run(WORDS + "SELECT count(*), max(n) FROM s", "--output=csv", rows="")
    assert (done.returncode, done.stdout) == (0, "count,max\n0,\n")


def test_the_end_of_the_input_closes_every_window():
    done = run(TIMED + MINUTES, "--output=csv", rows=at("10:00:10", "10:00:20", "10:01:00"))
    assert done.stdout == "window_start,n\n2026-03-01 10:00:00+00,2\n2026-03-01 10:01:00+00,1\n"
    assert (done.returncode, done.stderr) == (0, "")


def test_a_signal_closes_no_window():
    with start(TIMED + MINUTES, stdout=subprocess.PIPE) as weir:
        weir.stdin.write(at("10:00:10", "10:01:00").encode())
        assert next_change(weir) == (1, "2026-03-01T10:00:00Z", 1)
        weir.send_signal(signal.SIGINT)
        assert weir.stdout.read() == b""
    assert weir.returncode == 0


def test_a_late_row_is_counted_and_summarised(tmp_path):
    stats = tmp_path / "stats.json"
    done = run(TIMED + MINUTES, f"--stats={stats}", rows=at("10:00:10", "10:02:00", "10:00:20"))
    assert [json.loads(line)["row"]["n"] for line in done.stdout.splitlines()] == [1, 1]
    assert done.returncode == 3
    assert "1 row was late" in done.stderr
    assert ":3: " in done.stderr
    assert json.loads(stats.read_text()).items() >= {"events": 3, "late": 1}.items()


def test_a_late_row_reaches_a_query_that_does_not_wait():
    rows = at("10:00:10", "10:02:00", "10:00:20")
    done = run(TIMED + "SELECT sum(n) FROM s", "--output=csv", rows=rows)
    assert (done.returncode, done.stdout) == (3, "sum\n3\n")


@pytest.mark.parametrize("output", ["csv", "jsonl"])
def test_the_largest_query_fails_at_the_memory_limit_and_the_others_go_on(tmp_path, output):
    stats, path = tmp_path / "stats.json", tmp_path / "s.csv"
    path.write_text("word\n" + "".join(f"w{n:0400}\n" for n in range(300_000)))
    done = run(
        "CREATE QUERY hoard AS SELECT count(DISTINCT word) AS n FROM s;"
        "CREATE QUERY modest AS SELECT count(*) AS n FROM s",
        f"--input=s={path}",
        "--memory=100MB",
        "--threads=2",
        f"--stats={stats}",
        f"--output={output}",
    )
    assert done.returncode == 1
    assert done.stderr.count('error 53200: query "hoard"') == 1
    if output == "csv":
        assert done.stdout == "query,n\nmodest,300000\n"
    else:
        changes = [json.loads(line) for line in done.stdout.splitlines()]
        assert changes[-1] == {"query": "modest", "diff": 1, "row": {"n": 300_000}}
    figures = json.loads(stats.read_text())
    assert figures["failed_queries"] == 1
    assert 0 < figures["state_bytes"] < 1 << 20
    assert figures["peak_rss_bytes"] < 100 << 20


def test_a_failed_query_is_announced_while_the_run_goes_on():
    hoard = "CREATE QUERY hoard AS SELECT count(DISTINCT repeat('x', 10000) || n) FROM s;"
    with start(
        WORDS + hoard + "SELECT n FROM s WHERE n < 0",
        "--memory=100MB",
        "--output=csv",
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as weir:
        weir.stdin.write(lines(*({"n": n} for n in range(15_000))).encode())
        assert any(b'error 53200: query "hoard"' in line for line in weir.stderr)
        output, _ = weir.communicate(b'{"n":-1}\n', timeout=60)
    assert weir.returncode == 1
    assert output.endswith(b"select#1,-1,\n")


@pytest.mark.parametrize("options", ["", "WITH (event_time = 'ts')"])
def test_windows_that_all_close_at_the_end_come_in_order_and_within_memory(tmp_path, options):
    stats, path = tmp_path / "stats.json", tmp_path / "s.csv"
    minutes = [f"2026-03-01 {minute // 60:02}:{minute % 60:02}:00" for minute in range(600)]
    path.write_text("ts,n\n" + "".join(f"{ts},{n}\n" for n in range(200) for ts in minutes))
    done = run(
        f"CREATE STREAM s (ts timestamptz, n integer) {options}; SELECT window_end, n, count(*) "
        "FROM hop(s, ts, interval '1 minute', interval '3 days') GROUP BY 1, 2",
        f"--input=s={path}",
        "--memory=100MB",
        "--threads=2",
        "--output=csv",
        f"--stats={stats}",
    )
    ends = [line.partition(",")[0] for line in done.stdout.splitlines()[1:]]
    assert done.returncode == 0
    assert len(ends) == 200 * (599 + 3 * 1440)
    assert ends == sorted(ends)
    assert json.loads(stats.read_text())["peak_rss_bytes"] < 100 << 20


def test_a_lateness_with_no_event_time_gets_a_note():
    done = run(WORDS + TOTALS, "--option=s.lateness=1 minute", rows=ROWS)
    assert done.returncode == 0
    assert 'lateness of stream "s" has no effect' in done.stderr


def chain(first, step):
    links = (f"CREATE QUERY q{n + 1} AS {step.format(f'q{n}')};" for n in range(50))
    return f"CREATE QUERY q0 AS {first};" + "".join(links)


def test_changing_queries_may_fork_and_meet_again_many_times():
    step = "SELECT * FROM {0} WHERE total > 2 UNION ALL SELECT * FROM {0} WHERE total <= 2"
    done = run(WORDS + chain(TOTALS, step), "--output=csv", rows=ROWS)
    assert done.stdout.count("q50,") == 3


def test_windows_that_fork_and_meet_again_too_often_are_refused():
    step = " UNION ALL ".join(
        f"SELECT window_start FROM tumble({{0}}, window_start, interval '{size} min') GROUP BY 1"
        for size in (1, 2)
    )
    done = run(TIMED + chain(MINUTES, step), rows="")
    assert done.returncode == 1
    assert "different chains of windows" in done.stderr
