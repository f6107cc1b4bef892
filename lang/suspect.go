package lang

import (
	"fmt"
	"strconv"
	"strings"
)

// minutesFrom advises on "200m" where "200ms" is far more likely.
func minutesFrom(least float64) func(text string) string {
	return func(text string) string {
		digits, inMinutes := strings.CutSuffix(text, "m")
		digits = strings.TrimSpace(digits)
		if minutes, err := strconv.ParseFloat(digits, 64); !inMinutes || err != nil || minutes == 0 || minutes < least {
			return ""
		}
		return fmt.Sprintf(`In a time, m is minutes. For milliseconds write "%sms"; if you mean minutes, write "%[1]sm0s".`, digits)
	}
}

// coresFrom advises on 500 where "500m" is far more likely.
func coresFrom(least float64) func(text string) string {
	return func(text string) string {
		cores, err := strconv.ParseFloat(text, 64)
		if err != nil || cores < least {
			return ""
		}
		return fmt.Sprintf(`A bare number is in cores. For millicores write "%sm"; if you mean cores, write "%.0fm".`, text, 1000*cores)
	}
}
