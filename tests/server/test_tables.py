"""Tables in `weir run`: filled by scripts and by --input."""

import json

from running import lines, run

TABLE = "CREATE TABLE t (id bigint PRIMARY KEY, name text);"


def changes(done):
    assert done.returncode == 0, done.stderr
    return [
        (one["diff"], *one["row"].values()) for one in map(json.loads, done.stdout.splitlines())
    ]


def test_what_a_script_changes_is_printed():
    sql = (
        f"{TABLE} INSERT INTO t VALUES (1, 'a'); SELECT * FROM t;"
        "INSERT INTO t VALUES (2, 'b'); UPDATE t SET name = 'c' WHERE id = 1"
    )
    assert changes(run(sql)) == [(1, 1, "a"), (1, 2, "b"), (-1, 1, "a"), (1, 1, "c")]
    assert run(sql, "--output", "csv").stdout.splitlines() == ["id,name", "1,c", "2,b"]


def test_a_script_that_fails_prints_nothing():
    done = run(f"{TABLE} SELECT * FROM t; INSERT INTO t VALUES (1); INSERT INTO t VALUES (1)")
    assert (done.returncode, done.stdout) == (1, "")
    assert "error 23505" in done.stderr


def test_a_table_is_read_before_the_streams(tmp_path):
    count = 100_000
    rows = "".join(f"{n % count},name {n}\n" for n in range(2 * count))
    (tmp_path / "t.csv").write_text("id,name\n" + rows)
    done = run(
        f"{TABLE} SELECT name FROM s LEFT JOIN t USING (id)",
        *("--input", f"t={tmp_path}/t.csv", "--threads", "3"),
        rows=lines({"id": count - 1}, {"id": count}),
    )
    assert changes(done) == [(1, f"name {2 * count - 1}"), (1, None)]


def test_bad_rows_are_rejects(tmp_path):
    (tmp_path / "t.txt").write_text("1;a\n;b\nx;c\n")
    done = run(
        "CREATE TABLE t (id bigint PRIMARY KEY, name text)"
        " WITH (format = 'csv', delimiter = ';', header = false); SELECT * FROM t",
        *("--input", f"t={tmp_path}/t.txt", "--output", "csv"),
    )
    assert (done.returncode, done.stdout) == (3, "id,name\n1,a\n")
    assert "t.txt:2" in done.stderr
    assert "t.txt:3" in done.stderr


def test_a_table_that_does_not_fit_ends_the_run(tmp_path):
    (tmp_path / "t.csv").write_text("id,name\n" + "".join(f"{n},x\n" for n in range(1_000_000)))
    done = run(TABLE, "--input", f"t={tmp_path}/t.csv", "--memory", "64MB")
    assert done.returncode == 1
    assert 'error 53200: table "t" does not fit in memory' in done.stderr
