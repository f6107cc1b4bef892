package history

import "math"

// cfsPeriod is how often the kernel refills a quota, in seconds.
const cfsPeriod = 0.1

// ImpliedBurst gives the events whose work arrives in one lump, by the share of
// throttled periods. It treats a period's work as normal. A backlog is then carried into
// a share exp(−√2·z − z²/4) of periods, or near enough, where z is the spare
// quota in standard deviations.
func ImpliedBurst(rate, use, limit, throttled float64) float64 {
	z := 2 * (math.Sqrt(2-math.Log(throttled)) - math.Sqrt2)
	deviation := (limit - use) / (use * z)
	return rate * cfsPeriod * deviation * deviation
}
