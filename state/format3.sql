-- Each hour's samples again, packed, so that a plan can replay a week of them.
-- vrb rebuilds any that are missing after an upgrade.
DROP TABLE hourly_summaries;

CREATE TABLE hours (
  topology TEXT NOT NULL,
  start_ms INTEGER NOT NULL,
  packed BLOB NOT NULL,
  PRIMARY KEY (topology, start_ms)
) STRICT;
