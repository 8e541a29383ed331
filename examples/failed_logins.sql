-- A login that succeeds after at least five have failed for that account within 10 minutes.
--   weir run examples/failed_logins.sql --input logins=examples/failed_logins.csv

CREATE STREAM logins (ts timestamptz, account text, ok boolean) WITH (event_time = 'ts', lateness = '1 minute');

CREATE QUERY break_in AS
  SELECT account, ts, failures FROM (
    SELECT *, count(*) FILTER (WHERE NOT ok) OVER recent AS failures FROM logins
    WINDOW recent AS (PARTITION BY account ORDER BY ts RANGE interval '10 minutes' PRECEDING)) counted
  WHERE ok AND failures >= 5;
