package engine

import (
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state/record"
)

// maxRetryGap is the most passes from one try of a failing change to the next.
const maxRetryGap = 8

// retries spaces out the tries at workers whose changes fail.
type retries map[lang.WorkerID]retry

type retry struct {
	gap, next int // in passes
	problem   Problem
}

func (r retries) note(pass int, entry Entry) {
	for _, change := range entry.Changes {
		switch id := change.ID(); change.Outcome {
		case record.Failed, record.Undone:
			gap := min(max(2*r[id].gap, 1), maxRetryGap)
			r[id] = retry{gap: gap, next: pass + gap, problem: Problem{Subject: change.Address, Message: change.Error}}
		case record.Done:
			delete(r, id)
		default:
		}
	}
}

// holds are on the workers whose turn has not come, and keeps their problems in view.
func (r retries) holds(pass int, problems *problemList) (waiting []record.Hold) {
	for _, id := range sortedIDs(r) {
		if pass < r[id].next {
			waiting = append(waiting, record.Hold{Target: lang.Address(id), Kind: record.Retrying, Why: "is waiting, because its last change failed"})
			problems.merge(r[id].problem)
		}
	}
	return waiting
}
