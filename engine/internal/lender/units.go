package lender

import (
	"math"
	"time"

	"github.com/vrebalance/vrb/state/record"
)

func usage(cpu, elapsed time.Duration) record.Usage {
	return record.Usage(1000 * float64(cpu) / float64(elapsed))
}

func cpuTime[T record.Usage | record.Limit](rate T, elapsed time.Duration) time.Duration {
	return time.Duration(float64(rate) / 1000 * float64(elapsed))
}

// fade decays a value, to 1/e over a length of time.
func fade[T record.Usage | time.Duration](value T, elapsed, length time.Duration) T {
	return T(float64(value) * math.Exp(-float64(elapsed)/float64(length)))
}

// smooth moves a mean that looks back for a length of time.
func smooth(mean, value record.Usage, elapsed, length time.Duration) record.Usage {
	return value + fade(mean-value, elapsed, length)
}
