package trace

import (
	"fmt"
	"runtime"
	"testing"
	"time"
)

func traceOf(lines int) string {
	text, start := []byte("timestamp,value\n"), time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	for i := range lines {
		text = fmt.Appendf(text, "%s,%d.5\n", start.Add(time.Duration(i)*time.Minute).Format(time.DateTime), i%977)
	}
	return string(text)
}

func TestTenTimesTheTraceAllocatesAtMostTenTimesAsMuch(t *testing.T) {
	allocated := func(text string) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := readText(text, Options{}); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if ratio := allocated(traceOf(50_000)) / allocated(traceOf(5_000)); ratio > 10 {
		t.Errorf("%.1f times the bytes", ratio)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, lines := range []int{50_000, 500_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			text := traceOf(lines)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := readText(text, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
