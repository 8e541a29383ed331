"""A table that follows a topic."""

import json

from test_kafka import BROKERS, produce
from test_kafka_time import Live


def event(number):
    return json.dumps({"ts": "2026-03-01T10:00:00Z", "id": number})


def test_a_stream_waits_for_the_rows_that_the_topic_has_and_then_sees_changes(topic):
    count = 200_000
    names = f"{topic}-names"
    produce(names, [json.dumps({"id": n, "name": "old"}) for n in range(count)])
    produce(topic, [event(count - 1)])
    live = Live(
        BROKERS,
        topic,
        "idle_timeout = '1 second'",
        "CREATE TABLE t (id bigint PRIMARY KEY, name text);"
        "CREATE SOURCE names FOR t"
        f" WITH (connector = 'kafka', brokers = '{BROKERS}', topic = '{names}');"
        "CREATE QUERY named AS SELECT name FROM s LEFT JOIN t USING (id);"
        "CREATE QUERY renamed AS SELECT id FROM t WHERE name = 'new';",
    )
    try:
        assert live.next() == ("named", {"name": "old"})
        produce(names, [json.dumps({"id": 7, "name": "new"})])
        assert live.next() == ("renamed", {"id": 7})
        produce(topic, [event(7)])
        assert live.next() == ("named", {"name": "new"})
    finally:
        live.stop()
