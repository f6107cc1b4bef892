-- A pause stops raises too only if this is set.
ALTER TABLE pauses ADD COLUMN stops_raises INTEGER NOT NULL DEFAULT 0;

-- The engine or cluster that a worker was adopted on; '' if it is not known.
ALTER TABLE workers ADD COLUMN engine TEXT NOT NULL DEFAULT '';
