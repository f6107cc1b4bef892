package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/vrebalance/vrb/engine"
	"github.com/vrebalance/vrb/engine/planfile"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

const (
	// bidi is all that a name in a configuration may hold of steering.
	bidi = "sly\u202e\u2066<script>"
	// steering sets a title, clears the screen in two ways, and goes back over a line.
	steering = "sly\x1b]0;title\a\x1b[2J\u009b2J\r\x7f" + bidi
)

var (
	steers = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
	markup = regexp.MustCompile(`<script`)
)

func TestOutsideTextStaysText(t *testing.T) {
	t.Parallel()
	rude := func(body func(string) string) http.HandlerFunc {
		return answer(http.StatusBadRequest, func(string) string { return body(steering) })
	}
	for name, s := range map[string]scene{
		"names and a hook's words": {
			config: strings.ReplaceAll(fmt.Sprintf(hooked, `echo "$WORDS" >&2; exit 3`), `"b"`, `"`+bidi+`"`),
			env:    []string{"VRB_VAR_token=", "WORDS=" + steering}, reaches: `sly\u202e`,
		},
		"an engine's words": {
			config: fmt.Sprintf(connected, `runtime "docker" { host = "tcp://SERVER" }`, ""), server: rude(refusal), reaches: `sly\x1b]0;`,
		},
		"a server's words": {
			config: fmt.Sprintf(measured, queried), server: rude(refusal), reaches: `sly\x1b]0;`,
			commands: []string{"observe -since 10m", "observe -for 1s -json", "watch -for 1s", "watch -for 1s -log-format json"},
		},
		"cells": {
			config: fmt.Sprintf(measured, scraped), commands: []string{"observations import seen.csv", "observations import -json seen.csv"}, reaches: `sly\x1b]0;`,
			files: map[string]string{"seen.csv": strings.Replace(seen, "parse", `"`+steering+`"`, 1)},
		},
		"source": {
			config: "node = = \"" + steering, files: map[string]string{"ugly.vrb.hcl": "locals {\na= 1 # " + bidi + "\x1b[2J\n}\n"},
			commands: []string{"validate", "validate -json", "fmt -check -diff", "watch -log-format json"}, reaches: `sly\x1b]0;`,
		},
		"a Flux file": {
			files:    map[string]string{"flux.yaml": fmt.Sprintf("name: etl\nspouts: [{id: in}]\nbolts: [{id: %+q}]\nstreams: [{from: in, to: %+[1]q}, {from: %+[1]q, to: %+[1]q}]", steering)},
			commands: []string{"init -from-flux flux.yaml"}, reaches: "sly",
		},
		"arguments": {commands: []string{"\x1b[2J", "plan -\x1b[2J", "show \x1b[2J", "help \x1b[2J", "-chdir \x1b[2J plan"}, reaches: `\x1b[2J`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tour := s.play(t)
			// A pipe gets these exactly, and terminal.txtar has what a terminal gets.
			delete(tour.said, "vrb observations export")
			delete(tour.said, "/metrics")
			tour.forbid(steers, tour.said)
			tour.forbid(markup, map[string]string{"the report": tour.written()["report.html"]})
		})
	}
}

func TestASavedPlanStaysText(t *testing.T) {
	t.Parallel()
	tour, id := newTour(t, nil), lang.WorkerID{Topology: steering, Worker: steering}
	values := func(node string) plan.Values { return plan.Values{Node: record.Some(node), CPU: 100} }
	check(t, planfile.Save(filepath.Join(tour.dir, "sly.plan"), engine.Proposal{Created: time.Now(), Digest: steering, Plan: plan.Plan{
		Warnings: []string{steering}, Topologies: []plan.Outlook{{Name: steering, Statistic: steering}},
		Changes: []plan.ResourceChange{{
			Address: id.String(), Topology: id.Topology, Worker: id.Worker, Reason: plan.Reason{Code: steering, Message: steering},
			Change: plan.Change{Actions: [1]plan.Action{plan.Update}, Before: values(steering), After: values(bidi)}, Move: &plan.Move{Migration: steering},
		}},
	}}))
	tour.run("show sly.plan", "show -json sly.plan", "show -markdown sly.plan")
	tour.reached("1 to change")
	tour.forbid(steers, tour.said)
}
