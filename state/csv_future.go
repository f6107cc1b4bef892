package state

import (
	"fmt"
	"time"
)

const (
	// ClockSkew is how far another machine's clock may be ahead of this one's.
	ClockSkew = 5 * time.Minute
	// widestZone is how far ahead of UTC a local time can be.
	widestZone = 14 * time.Hour
)

// checkPast refuses a time that is yet to come, and names the likeliest cause.
func checkPast(at, now time.Time, zoned bool) error {
	ahead := at.Sub(now)
	if now.IsZero() || ahead <= ClockSkew {
		return nil
	}
	advice := "check the clock that dated it and the order of day and month, or remove the row"
	switch {
	case ahead > widestZone+ClockSkew:
	case zoned:
		advice = "check that its zone is right, since a local time marked as UTC looks so, and check both machines' clocks"
	default:
		advice = "if it is a local time, give -timezone, such as -timezone Europe/Berlin"
	}
	return fmt.Errorf("is in the future, as it is now %s; %s", now.UTC().Format(time.RFC3339), advice)
}
