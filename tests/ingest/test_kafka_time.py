"""Watermarks on a live topic whose partitions are silent, delayed or out of reach."""

import contextlib
import datetime
import json
import queue
import signal
import subprocess
import threading
import time

import pytest
from kafka_proxy import Proxy
from test_kafka import BROKERS, WEIR, produce

PATIENCE = 60
MINUTES = (
    "CREATE QUERY minutes AS SELECT window_start, count(*) AS n"
    " FROM tumble(s, ts, interval '1 minute') GROUP BY 1;"
)


class Live:
    """A running `weir run` on a stream `s` of times."""

    def __init__(self, brokers, name, options, queries):
        sql = (
            "CREATE STREAM s (ts timestamptz, id bigint)"
            f" WITH (event_time = 'ts', lateness = '0', {options});"
            "CREATE SOURCE k FOR s"
            f" WITH (connector = 'kafka', brokers = '{brokers}', topic = '{name}'); {queries}"
        )
        self.process = subprocess.Popen(
            [WEIR, "run", "-e", sql, "--threads", "2"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.results = queue.Queue()
        self.thread = threading.Thread(target=self.read)
        self.thread.start()

    def read(self):
        for line in self.process.stdout:
            result = json.loads(line)
            self.results.put((result["query"], result["row"]))

    def next(self):
        return self.results.get(timeout=PATIENCE)

    def take_all(self):
        return [self.next() for _ in range(self.results.qsize())]

    def stop(self):
        """Returns what it wrote to standard error."""
        self.process.send_signal(signal.SIGINT)
        self.process.wait(PATIENCE)
        self.thread.join()
        return self.process.stderr.read()


@pytest.fixture
def proxy(topic):
    with contextlib.closing(Proxy(BROKERS)) as running:
        yield running


@pytest.fixture
def start(topic, proxy):
    with contextlib.ExitStack() as stack:

        def launch(options, queries):
            live = Live(f"{proxy.host}:{proxy.port}", topic, options, queries)
            stack.enter_context(live.process)
            stack.callback(live.thread.join)
            stack.callback(live.process.kill)
            return live

        yield launch


def record(moment, number=0):
    return json.dumps({"ts": moment.isoformat(), "id": number})


def after_ten(seconds):
    ten = datetime.datetime(2026, 3, 1, 10, tzinfo=datetime.UTC)
    return ten + datetime.timedelta(seconds=seconds)


def test_a_partition_that_is_never_written_holds_a_window_until_it_is_idle(topic, start):
    produce(topic, [record(after_ten(seconds)) for seconds in (10, 40, 65)])
    began = time.monotonic()
    live = start("idle_timeout = '6 seconds'", MINUTES)
    assert live.next() == ("minutes", {"window_start": "2026-03-01T10:00:00Z", "n": 2})
    assert time.monotonic() - began >= 6

    produce(topic, [record(after_ten(30))], partition=1)
    produce(topic, [record(after_ten(125))], partition=1)
    assert live.next() == ("minutes", {"window_start": "2026-03-01T10:01:00Z", "n": 1})
    errors = live.stop()
    assert f"s for {topic} partition 1, while others are ahead" in errors
    assert f"{topic} partition 1 offset 0" in errors
    assert live.take_all() == []


def test_time_follows_the_clock_but_not_while_the_broker_is_out_of_reach(topic, proxy, start):
    produce(topic, ["[]"])
    live = start(
        "idle_timeout = '200 ms', follow_clock = true",
        "CREATE QUERY seen AS SELECT id FROM s; CREATE QUERY counts AS"
        " SELECT count(*) AS n FROM tumble(s, ts, interval '1 second') GROUP BY window_end",
    )

    def now_plus(seconds):
        return datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=seconds)

    produce(topic, [record(now_plus(2), 1)])
    assert [live.next(), live.next()] == [("seen", {"id": 1}), ("counts", {"n": 1})]

    moment = now_plus(3)
    produce(topic, [record(moment, 2)])
    assert live.next() == ("seen", {"id": 2})
    proxy.is_cut = True
    produce(topic, [record(moment, 3)], partition=1)
    time.sleep(5)
    assert live.take_all() == []
    proxy.is_cut = False
    assert [live.next(), live.next()] == [("seen", {"id": 3}), ("counts", {"n": 2})]


def test_a_partition_that_is_ahead_waits_for_one_whose_fetches_are_delayed(topic, proxy, start):
    per_minute = 3000
    for partition in (0, 1):
        hour = [record(after_ten(i * 60 / per_minute), i) for i in range(60 * per_minute + 1)]
        produce(topic, hour, partition=partition)
    proxy.withheld = (topic, 1)
    live = start(
        "idle_timeout = '200 ms'",
        f"{MINUTES} CREATE QUERY progress AS SELECT id FROM s WHERE id % {per_minute} = 0",
    )
    assert live.next() == ("progress", {"id": 0})
    time.sleep(2)
    meanwhile = live.take_all()
    assert {query for query, _ in meanwhile} <= {"progress"}
    assert len(meanwhile) < 30

    proxy.withheld = None
    counts = []
    while len(counts) < 60:
        query, row = live.next()
        if query == "minutes":
            counts.append(row["n"])
    assert counts == [2 * per_minute] * 60
    assert "late" not in live.stop()
