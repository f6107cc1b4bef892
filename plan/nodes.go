package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan/internal/share"
	"github.com/vrebalance/vrb/state/record"
)

// node is a node and the workers that share it.
type node struct {
	name     string
	host     record.Host
	capacity lang.Millicores
	workers  []*worker
	claims   []share.Claim // by worker
	cure     string        // ends a warning with the moves that would make room, if any would
}

// nodes are by name.
type nodes map[string]*node

// shareNodes turns what the workers want into limits that fit their nodes.
// What is left over lets limits stay that are not worth changing.
func (in *inputs) shareNodes(sizings []*sizing) nodes {
	all, step := nodes{}, in.config.Quotas.Step
	var stays [][]stay
	for _, s := range sizings {
		stays = append(stays, s.stays)
		for _, w := range s.workers {
			if w.Node == "" {
				continue
			}
			n := all[w.Node]
			if n == nil {
				host := in.snapshot.Hosts[w.Node]
				n = &node{name: w.Node, host: host, capacity: in.nodes[w.Node].Allocatable(host.CPU)}
				all[w.Node] = n
			}
			claim := w.claim(step)
			claim.Priority, claim.Exploring = s.topology.Priority, s.exploring
			n.workers, n.claims = append(n.workers, w), append(n.claims, claim)
		}
	}
	for _, n := range all {
		n.reserveForLoans()
		for i, limit := range share.Divide(n.capacity, step, n.claims) {
			n.workers[i].grant(limit)
		}
	}
	// Trying all at once first is what makes a second plan empty: after an apply,
	// the stays are exactly those that fitted together before.
	if !all.allow(slices.Concat(stays...)) {
		for _, group := range stays {
			all.allow(group)
		}
	}
	return all
}

// allow takes the stays if they fill no node past its capacity, or past what it has already.
func (all nodes) allow(stays []stay) bool {
	extra := map[*node]lang.Millicores{}
	for _, s := range stays {
		w := s.worker
		extra[all[w.Node]] += (w.taken(s.limit) - w.taken(w.limit)) * lang.Millicores(w.replicas)
	}
	for n, more := range extra {
		if n != nil && more > 0 && n.allotted()+more > n.capacity {
			return false
		}
	}
	for _, s := range stays {
		if s.worker.limit != s.limit {
			s.worker.limit, s.worker.reasons.unchanged = s.limit, s.why
		}
	}
	return true
}

func (w *worker) claim(step lang.Millicores) share.Claim {
	claim := share.Claim{Replicas: w.replicas, Current: w.taken(w.current.Value)}
	if !w.sized {
		claim.Kept = w.taken(w.current.Value)
		return claim
	}
	claim.Floor, claim.Held, claim.Defended = w.Floor, w.held, w.defended
	claim.Demand, claim.Want = roundUp(w.demand, 1), min(w.want, w.whole.RoundDown(step))
	if known := max(claim.Demand, w.enough); w.moves() && known > 0 {
		// What it had elsewhere gives it no right to overfill this node.
		claim.Want = min(max(w.want, w.held), w.whole.RoundDown(step))
		claim.Held, claim.Current = 0, min(claim.Current, known)
	}
	return claim
}

// taken is how much of its node each replica takes under a limit. With none, that is its use.
func (w *worker) taken(limit record.Limit) lang.Millicores {
	if w.problem != "" {
		return limit.Or(w.MinCPU)
	}
	return limit.Or(max(roundUp(w.demand, 1), w.MinCPU))
}

func (w *worker) grant(limit lang.Millicores) {
	if !w.sized || w.forgoes(limit) {
		return
	}
	if w.lent { // the rest is left free, for it to borrow
		limit = min(limit, max(w.want, w.held))
	}
	w.limit = record.Limit(limit)
	if limit < min(w.want, cmp.Or(w.enough, w.want)) {
		short := fmt.Sprintf("wants %s, but node %s has only %s for it", w.want, w.Node, limit)
		w.reasons = reasons{
			raised:    Reason{w.reasons.raised.Code, w.reasons.raised.Message + "; it " + short},
			cut:       Reason{NodeFull, short},
			unchanged: Reason{NodeFull, short},
		}
	}
}

// allotted is what the plan's limits take of the node.
func (n *node) allotted() (total lang.Millicores) {
	for _, w := range n.workers {
		total += w.taken(w.limit) * lang.Millicores(w.replicas)
	}
	return total
}

func (all nodes) warnings() []string {
	var warnings []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		n := all[name]
		if n.host.NoBandwidthControl {
			warnings = append(warnings, fmt.Sprintf("node %s cannot enforce CPU limits: its kernel lacks CONFIG_CFS_BANDWIDTH, so apply will fail", name))
		}
		if total := n.allotted(); total > n.capacity && n.host.Problem == "" {
			warnings = append(warnings, fmt.Sprintf("node %s has %s to give, but limits that are pinned, held or at their minimum make it %s",
				name, n.capacity, total))
		}
		warnings = append(warnings, n.shortfalls()...)
	}
	return warnings
}

// shortfalls names, for each topology, what it did not get.
func (n *node) shortfalls() []string {
	var warnings []string
	for rest := n.workers; len(rest) > 0; {
		topology := rest[0].ID.Topology
		var short lang.Millicores
		var details []string
		verdict := "is at risk"
		for ; len(rest) > 0 && rest[0].ID.Topology == topology; rest = rest[1:] {
			w := rest[0]
			if limit := lang.Millicores(w.limit); w.sized && !w.lent && limit < w.want && w.reasons.unchanged.Code == NodeFull {
				short += (w.want - limit) * lang.Millicores(w.replicas)
				details = append(details, fmt.Sprintf("%s gets %s of %s", w.ID.Worker, limit, w.want))
				if record.Usage(limit) < w.demand {
					verdict = "will be missed"
				}
			}
		}
		if short > 0 {
			warnings = append(warnings, fmt.Sprintf("%s is %s short on node %s (%s), so its SLO %s%s",
				lang.Address{Topology: topology}, short, n.name, strings.Join(details, ", "), verdict, n.cure))
		}
	}
	return warnings
}
