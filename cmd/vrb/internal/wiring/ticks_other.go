//go:build !linux

package wiring

import (
	"iter"
	"time"
)

func ticks(period time.Duration) (_ iter.Seq[struct{}], stop func()) { return tickerTicks(period) }
