package lender

import (
	"math"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/providers"
	"github.com/vrebalance/vrb/state/record"
)

// rationedFor is the least time between raises of a worker that gets less than it wants.
const rationedFor = time.Second

// borrower is an instance with an open loan.
type borrower struct {
	Instance
	terms   plan.Terms
	loan    providers.Loan
	account providers.Account
	demand  demand
	tally   tally

	// grant is the limit that this tick gives it.
	grant lang.Millicores
	// rationed is when it was last given less than it wanted, if that still stands.
	rationed time.Time
}

func (b *borrower) poll() error {
	now, err := b.loan.Poll()
	if err != nil || !now.At.After(b.account.At) {
		return err
	}
	b.tally.see(b.account, now)
	b.demand.see(b.account, now, b.terms.Headroom)
	if now.Base != b.account.Base {
		b.rationed = time.Time{}
	}
	b.account = now
	return nil
}

// holdsBack reports whether it has run out of quota, and is about to pass on what waited.
func (b *borrower) holdsBack() bool {
	return b.demand.dry && b.rationed.IsZero() && lang.Millicores(b.account.Limit) < b.terms.Ceiling
}

// floor is what it has whatever others need. It is 0 with no limit.
func (b *borrower) floor() lang.Millicores { return lang.Millicores(b.account.Base) }

// want is what it would get on a node with room.
func (b *borrower) want() lang.Millicores {
	if b.account.Base == record.NoLimit {
		return 0
	}
	return max(min(lang.Millicores(math.Ceil(float64(b.demand.want))), b.terms.Ceiling), b.floor())
}

// settle gives it its grant.
func (b *borrower) settle() {
	limit, now := b.grant, b.account.At
	if limit >= b.want() {
		b.rationed = time.Time{}
	} else {
		// Each write adds a quota, and a worker that is rationed uses all of it. So writes are few, and paid for.
		const noise = 1.02
		if overdrawn := b.tally.use / b.tally.limit; overdrawn > noise && !b.rationed.IsZero() {
			limit = max(lang.Millicores(record.Usage(limit)/overdrawn), b.floor())
		}
		if b.grant >= lang.Millicores(b.account.Limit) && now.Sub(b.rationed) < rationedFor {
			return
		}
		b.rationed = now
	}
	current := lang.Millicores(b.account.Limit)
	if limit == current {
		return
	}
	if b.loan.Set(record.Limit(limit)) != nil {
		// A cgroup around it may have less. Any other failure shows in the next poll.
		b.terms.Ceiling = min(b.terms.Ceiling, (limit+current)/2)
		return
	}
	b.account.Limit = record.Limit(limit)
	b.demand.refill(b.account, 1)
}

// close leaves a loan where the base is too little to go on with.
func (b *borrower) close() error {
	keep := record.NoLimit
	if b.tally.use > record.Usage(b.account.Base) {
		keep = b.account.Limit
	}
	return b.loan.Close(keep)
}
