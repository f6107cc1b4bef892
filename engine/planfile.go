package engine

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/lang/atomicfile"
	"github.com/vrebalance/vrb/plan"
)

const (
	planFileFormat = 1
	// planFileMark is the key that every saved plan begins with.
	planFileMark = `"vrb_saved_plan"`
	// maxPlanFile is about twice what a plan of 100,000 workers takes.
	maxPlanFile = 128 << 20
	// maxPlanList bounds each list, since "{}," takes far more room in memory than in a file.
	maxPlanList = 250_000
)

var errPlanTooLarge = fmt.Errorf("a saved plan may take %d MiB, and list %d workers, topologies or warnings", maxPlanFile>>20, maxPlanList)

// planFile is a saved plan on disk. Every format has the first field.
type planFile struct {
	Format   int             `json:"vrb_saved_plan"`
	ID       string          `json:"id"`
	Created  time.Time       `json:"created"`
	Lineage  string          `json:"state_lineage"`
	Digest   string          `json:"configuration_digest"`
	Destroy  bool            `json:"destroy"`
	Checksum string          `json:"plan_checksum"` // of Plan without white space
	Plan     json.RawMessage `json:"plan"`
}

// SavePlan writes a proposal, under a new ID, to a file that only its owner can
// read. The file appears whole or not at all, and replaces only a saved plan.
func SavePlan(path string, proposal Proposal) error {
	data, err := encodePlan(proposal)
	if err == nil {
		err = checkReplaceable(path)
	}
	if err == nil {
		err = atomicfile.Write(path, 0o600, data)
	}
	if err != nil {
		return fmt.Errorf("save the plan as %s: %w", path, err)
	}
	return nil
}

func encodePlan(proposal Proposal) ([]byte, error) {
	body, err := json.Marshal(proposal.Public())
	if err != nil {
		return nil, err
	}
	data, err := json.MarshalIndent(planFile{
		Format: planFileFormat, ID: rand.Text(), Created: proposal.Created, Lineage: proposal.Lineage,
		Digest: proposal.Digest, Destroy: proposal.Destroy, Checksum: sha256Of(body), Plan: body,
	}, "", "  ")
	if len(data) >= maxPlanFile || max(len(proposal.Plan.Changes), len(proposal.Plan.Warnings)) > maxPlanList {
		return nil, errPlanTooLarge
	}
	return append(data, '\n'), err
}

func sha256Of(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// Public is the plan less its runtimes' errors, which may name an endpoint.
func (p Proposal) Public() plan.Plan { return without(p.runtimeErrors, p.Plan) }

// without copies a plan, leaving the given texts out of its messages.
func without(texts []string, p plan.Plan) plan.Plan {
	var pairs []string
	// The longest go first, since a worker's error can quote its node's.
	for _, text := range slices.SortedFunc(slices.Values(texts), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, text, "(the runtime's error is not saved)")
	}
	replacer := strings.NewReplacer(pairs...)
	p.Changes, p.Warnings = slices.Clone(p.Changes), slices.Clone(p.Warnings)
	for i := range p.Changes {
		p.Changes[i].Reason.Message = replacer.Replace(p.Changes[i].Reason.Message)
	}
	for i := range p.Warnings {
		p.Warnings[i] = replacer.Replace(p.Warnings[i])
	}
	return p
}

// checkReplaceable keeps a slip of the hand from costing the state or a
// configuration, and a rename from replacing a device.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file: choose another name")
	}
	const enoughToTell = 4096
	old, err := readAtMost(path, enoughToTell)
	if err == nil && len(old) > 0 && !isMarked(old) {
		return errors.New("the file exists and is not a saved plan: remove it or choose another name")
	}
	return err
}

// LoadPlan reads a file that [SavePlan] wrote. It needs no state or configuration.
func LoadPlan(path string) (Proposal, error) {
	data, err := readAtMost(path, maxPlanFile+1)
	if err != nil {
		return Proposal{}, fmt.Errorf("read the saved plan: %w", err)
	}
	if !isMarked(data) {
		return Proposal{}, fmt.Errorf(`%s is not a saved plan: make one with "vrb plan -out=FILE"`, path)
	}
	if len(data) > maxPlanFile {
		return Proposal{}, fmt.Errorf("%s is too large: %w", path, errPlanTooLarge)
	}
	// A newer format may fit no other field, so the error waits.
	var file planFile
	err = json.Unmarshal(data, &file)
	if file.Format > planFileFormat {
		return Proposal{}, fmt.Errorf("%s was saved by a newer vrb, in format %d, and this one reads format %d: upgrade vrb or plan again",
			path, file.Format, planFileFormat)
	}
	proposal := Proposal{ID: file.ID, Created: file.Created, Lineage: file.Lineage, Digest: file.Digest, Destroy: file.Destroy}
	if err == nil {
		proposal.Plan, err = file.decode()
	}
	if err != nil {
		return Proposal{}, fmt.Errorf("%s is damaged (%w): plan again", path, err)
	}
	return proposal, nil
}

func readAtMost(path string, size int64) ([]byte, error) {
	file, err := lang.OpenFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}

func isMarked(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(data, "{ \t\r\n"), []byte(planFileMark))
}

func (f planFile) decode() (p plan.Plan, err error) {
	if f.Format < 1 || f.ID == "" || f.Digest == "" || f.Created.IsZero() || f.Plan == nil {
		return p, errors.New("a field is missing")
	}
	var body bytes.Buffer
	if err := json.Compact(&body, f.Plan); err != nil {
		return p, err
	}
	if sha256Of(body.Bytes()) != f.Checksum {
		return p, errors.New("it has changed since it was saved")
	}
	var bounded struct {
		plan.Plan
		Changes    boundedList[plan.ResourceChange] `json:"resource_changes"`
		Topologies boundedList[plan.Outlook]        `json:"topologies"`
		Warnings   boundedList[string]              `json:"warnings"`
	}
	if err := json.Unmarshal(f.Plan, &bounded); err != nil {
		return p, err
	}
	p = bounded.Plan
	p.Changes, p.Topologies, p.Warnings = bounded.Changes, bounded.Topologies, bounded.Warnings
	return p, checkWellFormed(p)
}

// boundedList counts its items before it makes room for them.
type boundedList[T any] []T

func (l *boundedList[T]) UnmarshalJSON(data []byte) error {
	var items []skipped
	if json.Unmarshal(data, &items) == nil && len(items) > maxPlanList {
		return errPlanTooLarge
	}
	return json.Unmarshal(data, (*[]T)(l))
}

// skipped is any JSON value, and takes no memory.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }
