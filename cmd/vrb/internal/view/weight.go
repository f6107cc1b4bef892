package view

import (
	"strconv"

	"github.com/vrebalance/vrb/plan"
	"github.com/vrebalance/vrb/state/record"
)

func weightValue(weight record.Weight) string { return strconv.Itoa(int(weight)) }

func weightTransition(before, after record.Weight) string {
	return transition(weightValue(before), weightValue(after))
}

// weightNote follows a limit, and is empty where vrb does not manage the weight.
func weightNote(before, after record.Weight) string {
	if after == 0 {
		return ""
	}
	return ", weight " + weightTransition(before, after)
}

// weightReason is empty unless it adds to the change's own reason.
func weightReason(c plan.ResourceChange) string {
	if c.WeightReason == nil || c.WeightReason.Message == c.Reason.Message {
		return ""
	}
	return c.WeightReason.Message
}
