package record

// Weight is an instance's claim on a crowded node beside its siblings' claims,
// on the scale of cgroup v2. 0 is none: unknown, or not vrb's to set.
type Weight int

// The scale of weights.
const (
	LeastWeight   Weight = 1
	DefaultWeight Weight = 100
	MostWeight    Weight = 10_000
)

// Weighting is a weight as a runtime holds it.
type Weighting struct {
	Weight Weight
	// Raw is the setting behind Weight where that says more, as cpu.shares or an
	// unset property does. Only its runtime interprets it.
	Raw string
}

// SetWeight is the step that changes an instance's CPU weight.
const SetWeight StepKind = "set_weight"
