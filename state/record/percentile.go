package record

import (
	"math"

	"github.com/vrebalance/vrb/lang"
)

// IsAt reports whether the latency, if there is one, was taken at an SLO's percentile.
func (t Traffic) IsAt(slo lang.Percentile) bool {
	const binaryError = 1e-6 // as in a quantile times 100
	return math.Abs(float64(t.Percentile.Or(slo)-slo)) < binaryError
}
