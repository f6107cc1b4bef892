// Package chart draws misses against CPU as SVG.
package chart

import (
	"bytes"
	"fmt"
	"html"
	"math"
)

// Chart is a scatter of peers.
type Chart struct {
	Title, Subtitle string
	Series          []Series
}

// Series is one way to decide, at each of its settings.
type Series struct {
	Name   string
	Bold   bool
	Points []Point
}

// Point is one setting.
type Point struct {
	Label  string
	CPU    float64 // over the oracle's
	Missed float64 // the share of intervals
}

// The layout, in pixels.
const (
	width, height = 880, 540
	left, right   = 70, 680
	top, bottom   = 80, 480
)

const ink, faint, rule = "#1f2328", "#59636e", "#e4e7eb"

var colours = []string{"#0b57d0", "#8e44ad", "#59636e", "#a66a00", "#7a4a2b", "#00838f", "#c2185b", "#2e7d32", "#d84315"}

// SVG has its own background, so that it can be read on a dark page too.
func (c Chart) SVG() []byte {
	d := &drawing{leastCPU: 0.9, mostCPU: 2}
	for _, s := range c.Series {
		for _, p := range s.Points {
			d.leastCPU, d.mostCPU = min(d.leastCPU, p.CPU/1.08), max(d.mostCPU, p.CPU*1.08)
		}
	}
	d.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12">`, width, height)
	d.add(`<title>%s</title><rect width="100%%" height="100%%" fill="#fff"/>`, html.EscapeString(c.Title))
	d.text(left, 30, ink, `font-size="17" font-weight="bold"`, c.Title)
	d.text(left, 50, faint, "", c.Subtitle)
	d.axes()
	for i, s := range c.Series {
		d.marks(s, colours[i%len(colours)], top+10+24*float64(i))
	}
	for i, s := range c.Series {
		d.labels(s, colours[i%len(colours)])
	}
	d.add("</svg>")
	return d.Bytes()
}

type drawing struct {
	bytes.Buffer
	leastCPU, mostCPU float64
	taken             []box
}

func (d *drawing) add(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

func (d *drawing) text(x, y float64, colour, attributes, text string) {
	d.add(`<text x="%.1f" y="%.1f" fill="%s" %s>%s</text>`, x, y, colour, attributes, html.EscapeString(text))
}

func (d *drawing) line(x1, y1, x2, y2 float64, colour, attributes string) {
	d.add(`<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" stroke="%s" %s/>`, x1, y1, x2, y2, colour, attributes)
}

// x gives most room to the totals near the oracle's, where the contest is.
func (d *drawing) x(cpu float64) float64 {
	scale := func(cpu float64) float64 { return -1 / math.Sqrt(cpu) }
	return left + (right-left)*(scale(cpu)-scale(d.leastCPU))/(scale(d.mostCPU)-scale(d.leastCPU))
}

// y is logarithmic but for the last tenths of a percent, so that it has a place for 0.
func y(missed float64) float64 {
	const linearBelow = 0.002
	return bottom - (bottom-top)*math.Log1p(missed/linearBelow)/math.Log1p(1/linearBelow)
}

func (d *drawing) axes() {
	for _, percent := range []float64{0, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100} {
		d.line(left, y(percent/100), right, y(percent/100), rule, "")
		d.text(left-8, y(percent/100)+4, faint, `text-anchor="end"`, fmt.Sprint(percent, "%"))
	}
	for _, cpu := range []float64{0.5, 0.75, 1, 1.25, 1.5, 2, 3, 5, 10, 20} {
		if d.leastCPU <= cpu && cpu <= d.mostCPU {
			d.line(d.x(cpu), top, d.x(cpu), bottom, rule, "")
			d.text(d.x(cpu), bottom+20, faint, `text-anchor="middle"`, fmt.Sprint(cpu, "×"))
		}
	}
	d.line(d.x(1), top, d.x(1), bottom, faint, `stroke-dasharray="4 4"`)
	d.text(d.x(1), top-11, faint, `text-anchor="middle"`, "the oracle")
	d.text((left+right)/2, bottom+44, ink, `text-anchor="middle"`, "CPU charged over the oracle's (compressed scale)")
	d.text(-(top+bottom)/2, 20, ink, `text-anchor="middle" transform="rotate(-90)"`, "Minutes that miss the SLO (compressed scale)")
}

// marks draws a series, and its row of the legend at a height.
func (d *drawing) marks(s Series, colour string, legend float64) {
	radius, weight := s.style()
	dot := func(x, y float64) {
		d.add(`<circle cx="%.1f" cy="%.1f" r="%g" fill="%s" stroke="#fff"/>`, x, y, radius, colour)
		d.taken = append(d.taken, box{x - radius, y - radius, 2 * radius, 2 * radius})
	}
	// Two settings say nothing of those between them.
	for i := 1; i < len(s.Points) && len(s.Points) > 2; i++ {
		from, to := s.Points[i-1], s.Points[i]
		d.line(d.x(from.CPU), y(from.Missed), d.x(to.CPU), y(to.Missed), colour, `opacity="0.4"`)
	}
	for _, p := range s.Points {
		dot(d.x(p.CPU), y(p.Missed))
	}
	dot(right+28, legend)
	d.text(right+42, legend+4, ink, weight, s.Name)
}

func (s Series) style() (radius float64, weight string) {
	if s.Bold {
		return 7.5, `font-weight="bold"`
	}
	return 4.5, ""
}
