package state

import (
	"slices"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

type hourKey struct {
	topology string
	start    time.Time
}

func hourOf(t time.Time) time.Time { return t.UTC().Truncate(time.Hour) }

// pack works an hour out afresh from its samples, so that it is right whatever
// order they came in.
func (tx *transaction) pack(hour hourKey) error {
	before := hour.start.Add(-time.Millisecond)
	observations, err := tx.observations(hour.topology, Span{From: before, To: before.Add(time.Hour)}, everyRow)
	if err != nil {
		return err
	}
	return tx.exec(`INSERT INTO hours (topology, start_ms, packed) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET packed = excluded.packed`,
		hour.topology, hour.start.UnixMilli(), []byte(record.Pack(observations)))
}

// repack makes all of some topologies' hours again.
func (tx *transaction) repack(topologies ...string) error {
	for _, topology := range topologies {
		if err := tx.exec(`DELETE FROM hours WHERE topology = ?`, topology); err != nil {
			return err
		}
		var hours []time.Time
		var end whole
		err := tx.each(`SELECT min(end_ms) FROM topology_samples WHERE topology = ? GROUP BY end_ms / ?`,
			args{topology, time.Hour.Milliseconds()}, func() { hours = append(hours, hourOf(end.time())) }, &end)
		for i := 0; i < len(hours) && err == nil; i++ {
			err = tx.pack(hourKey{topology, hours[i]})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// hours returns the newest of those that start within the span, oldest first.
func (tx *transaction) hours(topology string, span Span, limit int) ([]record.Hour, error) {
	var hours []record.Hour
	var start whole
	var packed []byte
	var malformed error
	first, last := span.bounds()
	err := tx.each(`SELECT start_ms, packed FROM hours WHERE topology = ? AND start_ms BETWEEN ? AND ? ORDER BY start_ms DESC LIMIT ?`,
		args{topology, first, last, limit}, func() {
			hour, err := record.NewHour(start.time(), packed)
			if hours = append(hours, hour); err != nil {
				malformed = damaged(err.Error())
			}
		}, &start, &packed)
	if err != nil {
		return nil, err
	}
	slices.Reverse(hours)
	return hours, malformed
}
