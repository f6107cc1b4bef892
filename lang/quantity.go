package lang

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a time of 0 or more: "750us", "1m", "14d", "1d12h".
func ParseDuration(text string) (time.Duration, error) { return quoting("time", text, parseDuration) }

// ParseCPU reads millicores, "400m", or cores, "1.5".
func ParseCPU(text string) (Millicores, error) { return quoting("CPU", text, parseCPU) }

// ParsePercentile reads "95", "p99.9" or "mean".
func ParsePercentile(text string) (Percentile, error) {
	return quoting("percentile", text, parsePercentile)
}

// quoting adds the text to a parser's error. The parsers leave it out, since in
// a configuration it may be a secret.
func quoting[T any](noun, text string, parse func(string) (T, error)) (T, error) {
	value, err := parse(text)
	if err != nil {
		err = fmt.Errorf("invalid %s %q: %w", noun, text, err)
	}
	return value, err
}

// measure is a kind of quantity: a number and then one of its units.
type measure struct {
	units map[string]float64
	forms string
}

var (
	cpus  = measure{map[string]float64{"": 1000, "m": 1}, `millicores such as "400m", or cores such as 1.5`}
	rates = measure{map[string]float64{"/s": 1, "/min": 1.0 / 60, "/h": 1.0 / 3600}, `a rate such as "1000/s" or "100000/min"`}
	parts = measure{map[string]float64{"%": 1}, `a percentage such as "1%" or "0.5%"`}
	sizes = measure{
		map[string]float64{
			"B": 1, "kB": 1e3, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40,
			"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40, // as Kubernetes writes them
		},
		`a size such as "400B", "5kB" or "1GiB"`,
	}
	bandwidths = measure{
		map[string]float64{"bps": 1, "kbps": 1e3, "Kbps": 1e3, "Mbps": 1e6, "Gbps": 1e9, "Tbps": 1e12},
		`bits a second, such as "500kbps", "100Mbps" or "1Gbps"`,
	}
	times = measure{
		map[string]float64{"ns": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9, "m": 60e9, "h": 3600e9, "d": 86400e9},
		`a time such as "750us", "200ms", "30s", "5m", "2h" or "14d"`,
	}
)

var (
	quantityForm = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)\p{Zs}*(\D*)$`)
	durationPart = regexp.MustCompile(`[\d.]+\p{Zs}*\pL+\p{Zs}*`)

	errTooLarge = errors.New("it is too large")
)

func (m measure) parse(text string) (float64, error) {
	text = strings.TrimSpace(text)
	match := quantityForm.FindStringSubmatch(text)
	switch {
	case strings.HasPrefix(text, "-"):
		return 0, fmt.Errorf("it cannot be negative; write %s", m.forms)
	case match == nil:
		return 0, fmt.Errorf("expected %s", m.forms)
	}
	number, err := strconv.ParseFloat(match[1], 64)
	scale, known := m.units[match[2]]
	switch {
	case err != nil || number*scale >= math.MaxInt64:
		return 0, errTooLarge
	case known || match[2] == "" && number == 0: // 0 is the same in every unit
		return number * scale, nil
	case match[2] == "":
		return 0, fmt.Errorf("it needs a unit; write %s", m.forms)
	}
	return 0, fmt.Errorf("its unit is unknown; write %s", m.forms)
}

func parseDuration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	terms := durationPart.FindAllString(text, -1)
	if len(terms) == 0 || strings.Join(terms, "") != text {
		terms = []string{text}
	}
	var total time.Duration
	for _, term := range terms {
		nanoseconds, err := times.parse(term)
		if err != nil {
			return 0, err
		}
		if total += time.Duration(math.Round(nanoseconds)); total < 0 {
			return 0, errTooLarge
		}
	}
	return total, nil
}

func parseCPU(text string) (Millicores, error) {
	const most = 1e9 // a million cores, so that sums never overflow
	millicores, err := cpus.parse(text)
	switch {
	case err != nil:
		return 0, err
	case millicores > most:
		return 0, errTooLarge
	case math.Abs(millicores-math.Round(millicores)) > 1e-6:
		return 0, errors.New(`CPU comes in whole millicores; round it to one, such as "333m" or 0.333`)
	}
	return Millicores(math.Round(millicores)), nil
}

func parseRate(text string) (Rate, error) {
	perSecond, err := rates.parse(text)
	return Rate(perSecond), err
}

func parseBytes(text string) (Bytes, error) {
	size, err := sizes.parse(text)
	return Bytes(math.Round(size)), err
}

func parseBandwidth(text string) (Bandwidth, error) {
	bits, err := bandwidths.parse(text)
	return Bandwidth(bits), err
}

func parseShare(text string) (Share, error) {
	percent, err := parts.parse(text)
	if percent >= 100 {
		return 0, errors.New(`it must be below "100%"`)
	}
	return Share(percent / 100), err
}

func parsePercentile(text string) (Percentile, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "mean" {
		return Mean, nil
	}
	// Below 1 it is far more likely a quantile, 0.95, than a percentile.
	if p, err := strconv.ParseFloat(strings.TrimPrefix(text, "p"), 64); err == nil && p >= 1 && p < 100 {
		return Percentile(p), nil
	}
	return 0, errors.New(`expected a number from 1 to below 100, such as 95 or 99.9, or "mean"`)
}
