-- Orders that have no payment within 15 minutes.
--   weir run examples/unpaid_orders.sql --input shop=examples/unpaid_orders.csv

CREATE STREAM shop (ts timestamptz, event text, order_id int) WITH (event_time = 'ts', lateness = '1 minute');

CREATE QUERY unpaid AS
  SELECT order_id, ts AS ordered FROM shop o
  WHERE event = 'order'
    AND NOT EXISTS (SELECT FROM shop p
                    WHERE p.event = 'payment' AND p.order_id = o.order_id
                      AND p.ts BETWEEN o.ts AND o.ts + interval '15 minutes');
