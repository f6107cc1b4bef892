package state

import (
	"context"
	"slices"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// Pause starts pauses. Each replaces any other with the same target.
func (s *Store) Pause(ctx context.Context, pauses ...record.Pause) error {
	return s.write(ctx, func(tx *transaction) error {
		for _, p := range pauses {
			err := tx.exec(`REPLACE INTO pauses (topology, worker, since_ms, until_ms, reason, stops_raises, stops_weights) VALUES (?, ?, ?, ?, ?, ?, ?)`,
				p.Target.Topology, p.Target.Worker, milliTime(p.Since), milliTime(p.Until), p.Reason, p.All, p.Weights)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Resume ends the pauses within the targets, or all if there is no target, and
// returns them. A pause that is wider than every target stays in force.
func (s *Store) Resume(ctx context.Context, now time.Time, targets lang.Addresses) (ended record.Pauses, err error) {
	err = s.write(ctx, func(tx *transaction) error {
		pauses, err := tx.pauses(now)
		if err != nil {
			return err
		}
		ended = slices.DeleteFunc(pauses, func(p record.Pause) bool {
			return len(targets) > 0 && !targets.Contains(lang.WorkerID(p.Target))
		})
		for _, p := range ended {
			if err := tx.exec(`DELETE FROM pauses WHERE topology = ? AND worker = ?`, p.Target.Topology, p.Target.Worker); err != nil {
				return err
			}
		}
		return nil
	})
	return ended, err
}

// Pauses returns the pauses in force.
func (s *Store) Pauses(ctx context.Context, now time.Time) (record.Pauses, error) {
	return query(ctx, s, func(tx *transaction) (record.Pauses, error) { return tx.pauses(now) })
}

func (tx *transaction) pauses(now time.Time) (pauses record.Pauses, err error) {
	var p record.Pause
	err = tx.each(`SELECT topology, worker, since_ms, until_ms, reason, stops_raises, stops_weights FROM pauses
		WHERE until_ms IS NULL OR until_ms > ? ORDER BY topology, worker`,
		args{now.UnixMilli()}, func() { pauses = append(pauses, p) },
		&p.Target.Topology, &p.Target.Worker, (*milliTime)(&p.Since), (*milliTime)(&p.Until), &p.Reason, &p.All, &p.Weights)
	return pauses, err
}
