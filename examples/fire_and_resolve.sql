-- An alert fires when a host's mean load over a minute goes above 90, and resolves when it is back.
--   weir run examples/fire_and_resolve.sql --input metrics=examples/fire_and_resolve.csv

CREATE STREAM metrics (ts timestamptz, host text, load int) WITH (event_time = 'ts', lateness = '10 seconds');

CREATE QUERY alerts AS
  WITH minutes AS (
    SELECT host, window_end, avg(load) > 90 AS high
    FROM tumble(metrics, ts, interval '1 minute') GROUP BY host, window_end),
  compared AS (
    SELECT *, lag(high, 1, false) OVER (PARTITION BY host ORDER BY window_end) AS was_high FROM minutes)
  SELECT host, window_end AS since, CASE WHEN high THEN 'firing' ELSE 'resolved' END AS state
  FROM compared WHERE high <> was_high;
