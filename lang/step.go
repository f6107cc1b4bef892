package lang

// RoundUp gives the least multiple of a step that is no less than m.
func (m Millicores) RoundUp(step Millicores) Millicores { return (m + step - 1).RoundDown(step) }

// RoundDown gives the greatest multiple of a step that is no more than m.
func (m Millicores) RoundDown(step Millicores) Millicores { return m / step * step }
