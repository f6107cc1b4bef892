-- What the lender saw of a worker and gave it. All are NULL where it had no care of it.
ALTER TABLE worker_samples ADD COLUMN lent_m REAL;
ALTER TABLE worker_samples ADD COLUMN stalled REAL;
ALTER TABLE worker_samples ADD COLUMN trough_m REAL;
ALTER TABLE worker_samples ADD COLUMN peak_m REAL;
ALTER TABLE worker_samples ADD COLUMN headroom REAL;

-- CPU weights are on the scale of cgroup v2, and 0 is none. A raw one is its
-- runtime's own setting. An instance has a first weight only while vrb sets its weight.
ALTER TABLE instances ADD COLUMN first_weight INTEGER NOT NULL DEFAULT 0;
ALTER TABLE instances ADD COLUMN first_raw_weight TEXT NOT NULL DEFAULT '';

ALTER TABLE changes ADD COLUMN from_weight INTEGER NOT NULL DEFAULT 0;
ALTER TABLE changes ADD COLUMN to_weight INTEGER NOT NULL DEFAULT 0;

ALTER TABLE steps ADD COLUMN from_weight INTEGER NOT NULL DEFAULT 0;
ALTER TABLE steps ADD COLUMN from_raw_weight TEXT NOT NULL DEFAULT '';
ALTER TABLE steps ADD COLUMN to_weight INTEGER NOT NULL DEFAULT 0;

ALTER TABLE loose_ends ADD COLUMN from_weight INTEGER NOT NULL DEFAULT 0;
ALTER TABLE loose_ends ADD COLUMN from_raw_weight TEXT NOT NULL DEFAULT '';
ALTER TABLE loose_ends ADD COLUMN to_weight INTEGER NOT NULL DEFAULT 0;

-- Set on the pause of a rollback that has undone weights.
ALTER TABLE pauses ADD COLUMN stops_weights INTEGER NOT NULL DEFAULT 0;
