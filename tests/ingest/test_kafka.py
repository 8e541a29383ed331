"""`weir run` against a real broker, which WEIR_TEST_BROKERS names; `./dev kafka` starts one."""

import datetime
import json
import os
import socket
import subprocess
from pathlib import Path

import pytest

WEIR = str(Path(__file__).parents[2] / "build/release/weir")
BROKERS = os.environ.get("WEIR_TEST_BROKERS")
STREAM = "CREATE STREAM s (id bigint, part integer, word text, price numeric(8,2));"


def produce(topic, messages, *flags, partition=0):
    command = ["kcat", "-P", "-b", BROKERS, "-t", topic, "-p", str(partition), "-D", "^", *flags]
    subprocess.run(command, input="^".join(messages), text=True, check=True, timeout=60)


def run(sql, *arguments):
    command = [WEIR, "run", "-e", sql, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def consume(topic, query="SELECT id FROM s", **options):
    options = {"connector": "kafka", "brokers": BROKERS, "topic": topic, "stop": "latest"} | options
    settings = ", ".join(f"{key} = '{value}'" for key, value in options.items())
    return run(f"{STREAM} CREATE SOURCE k FOR s WITH ({settings}); {query}")


def rows(done):
    return [json.loads(line)["row"] for line in done.stdout.splitlines()]


def ids(done):
    return [row["id"] for row in rows(done)]


@pytest.mark.parametrize("form", ["json", "csv"])
def test_a_topic_gives_the_rows_of_a_file_in_partition_order(topic, tmp_path, form):
    records = [{"id": i, "part": i % 4, "word": f"w{i % 7}", "price": i / 4} for i in range(40_000)]
    spell = json.dumps if form == "json" else lambda record: ",".join(map(str, record.values()))
    lines = [spell(record) for record in records]
    for partition in range(4):
        produce(topic, lines[partition::4], partition=partition)
    path = tmp_path / "input"
    path.write_text("\n".join(lines))

    query = "SELECT id, part, price FROM s WHERE word <> 'w3'"
    from_file = rows(run(STREAM + query, "--input", f"s={path}"))
    done = consume(topic, query, format=form)
    assert (done.returncode, done.stderr) == (0, "")
    assert len(from_file) > 30_000
    assert sorted(rows(done), key=lambda r: r["part"]) == sorted(from_file, key=lambda r: r["part"])


def test_a_message_holds_any_number_of_records_and_a_broken_one_stays_alone(topic):
    produce(
        topic,
        ['{"id":1}\n{"id":2}', '{"id":', "3}", '[{"id":4},{"id":5}]', '{\n "id": 6\n}', "[]", "["],
    )
    done = consume(topic)
    assert (done.returncode, ids(done)) == (3, [1, 2, 4, 5, 6])
    for offset in (1, 2, 6):
        assert f"{topic} partition 0 offset {offset}" in done.stderr


def test_records_and_headers_apply_to_each_message(topic):
    produce(topic, ['{"r":[{"id":1},{"id":2}]}', '{"other":1}', '{"r":[{"id":3}]}'])
    done = consume(topic, records="r")
    assert ids(done) == [1, 2, 3]
    assert 'no array at "r"' in done.stderr

    produce(topic + "-csv", ["id,word\n1,a\n2,b", "word;id\nc;3"])
    assert ids(consume(topic + "-csv", format="csv", header="true")) == [1, 2, 3]


def test_tombstones_are_skipped(topic):
    produce(topic, ['a|{"id":1}', "a|", 'b|{"id":2}', "b|"], "-K", "|", "-Z")
    done = consume(topic)
    assert (done.returncode, ids(done)) == (0, [1, 2])


def test_start(topic):
    produce(topic, ['{"id":1}'])
    between = datetime.datetime.now(datetime.UTC).isoformat()
    produce(topic, ['{"id":2}'])
    assert ids(consume(topic, start="earliest")) == [1, 2]
    assert ids(consume(topic, start=between)) == [2]
    for start in ("latest", "2999-01-01"):
        done = consume(topic, start=start)
        assert (done.returncode, done.stdout) == (0, "")


def test_a_missing_topic_is_an_error_and_is_not_created(topic):
    for _ in range(2):
        done = consume(topic)
        assert done.returncode == 1
        assert "does not exist" in done.stderr


def test_a_wrong_address_is_one_error():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = consume("t", brokers=f"127.0.0.1:{closed.getsockname()[1]}")
    assert done.returncode == 1
    assert done.stderr.count("Connection refused") == 1
