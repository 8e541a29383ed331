CREATE STREAM trades (ts timestamptz, id bigint, symbol text, price numeric(12,2), note text);

CREATE QUERY spike AS SELECT id, price FROM trades WHERE symbol = 'ACME' AND price > 90;
CREATE QUERY dip AS SELECT id, price FROM trades WHERE symbol IN ('ACME', 'BOLT') AND price < 20;
CREATE QUERY halted AS SELECT id, price FROM trades WHERE note ILIKE '%halt%';
