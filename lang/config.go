package lang

import (
	"math"
	"sort"
	"strings"
	"time"
)

// Config is an evaluated configuration. Its lists are sorted by name, so the
// order of blocks and files never shows in a result.
type Config struct {
	Sites      []Site // the implicit one too, if a node is on it
	Links      []Link
	Nodes      []Node
	Topologies []Topology
	Quotas     Quotas
	Placement  Placement
	QoS        QoS
	Pricing    Pricing
	Moved      []Moved

	// IsStandIn is set where it was made by [StandIn].
	IsStandIn bool
}

// Node finds a node by name.
func (c *Config) Node(name string) (Node, bool) {
	return find(c.Nodes, func(n Node) int { return strings.Compare(n.Name, name) })
}

// Topology finds a topology by name.
func (c *Config) Topology(name string) (Topology, bool) {
	return find(c.Topologies, func(t Topology) int { return strings.Compare(t.Name, name) })
}

// Worker finds a worker by its topology and name.
func (c *Config) Worker(id WorkerID) (Worker, bool) {
	topology, _ := c.Topology(id.Topology)
	return find(topology.Workers, func(w Worker) int { return w.ID.Compare(id) })
}

// find searches a sorted list. Its order says where an item lies from the one wanted.
func find[T any](items []T, order func(T) int) (item T, found bool) {
	if i, found := sort.Find(len(items), func(i int) int { return -order(items[i]) }); found {
		return items[i], true
	}
	return item, false
}

// Node is a machine whose CPU the workers on it share.
type Node struct {
	Name       string // "gw", or "gw[a]" for an instance of for_each
	Site       string
	CPU        Millicores // 0 leaves it to the runtime to say
	Reserved   Millicores
	Overcommit float64
	Memory     Bytes // 0 for unbounded
	Speed      float64
	Drain      bool
	// Pool is set for a cluster whose scheduler places the workers. Its CPU is
	// the most that one replica may have.
	Pool       bool
	Runtime    *Runtime        // nil on an unconnected node
	Simulation *NodeSimulation // nil if it has no such block
}

// Allocatable is the most that the limits on the node may sum to, given the
// CPU that its runtime reports.
func (n Node) Allocatable(reported Millicores) Millicores {
	if n.Pool {
		return math.MaxInt32 // its capacity is its scheduler's to count
	}
	if n.CPU > 0 {
		reported = n.CPU
	}
	return Millicores(math.Round(float64(max(reported-n.Reserved, 0)) * n.Overcommit))
}

// RuntimeKind names what runs the workers of a node.
type RuntimeKind string

// The kinds of runtime.
const (
	Cgroup     RuntimeKind = "cgroup"
	Docker     RuntimeKind = "docker"
	Kubernetes RuntimeKind = "kubernetes"
	Simulator  RuntimeKind = "simulator"
)

// Runtime says how to reach a node. It holds paths to secrets but no secret,
// so the state can keep it for workers whose node has left the configuration.
type Runtime struct {
	Kind RuntimeKind `json:"kind"`
	Host string      `json:"host,omitempty"` // Docker; empty for DOCKER_HOST, else the local socket
	TLS  TLS         `json:"tls,omitzero"`   // Docker
	Seed uint64      `json:"seed,omitempty"` // the simulator
	Root string      `json:"root,omitempty"` // cgroups; empty for those of the mount table

	// The rest are for Kubernetes. With no file, the usual ones are tried, then the pod's account.
	Kubeconfig string `json:"kubeconfig,omitempty"`
	Context    string `json:"context,omitempty"`
	NodeName   string `json:"node_name,omitempty"` // empty for a pool
	Lease      string `json:"lease,omitempty"`
}

// TLS names PEM files by absolute path.
type TLS struct {
	CAFile   string `json:"ca_file,omitempty"`
	CertFile string `json:"cert_file,omitempty"`
	KeyFile  string `json:"key_file,omitempty"`
}

// QuotaAlgorithm names a way to choose CPU limits.
type QuotaAlgorithm string

// The quota algorithms.
const (
	BayesianOptimisation QuotaAlgorithm = "bo"
	VRebalance           QuotaAlgorithm = "vrebalance" // as published
)

// OnStop is what watch does with the limits when it ends.
type OnStop string

// The choices for [OnStop].
const (
	RaiseToPeak OnStop = "peak"
	HoldLimits  OnStop = "hold"
)

// Quotas are the settings for choosing CPU limits.
type Quotas struct {
	Algorithm QuotaAlgorithm
	Interval  time.Duration
	Step      Millicores
	Horizon   time.Duration // of past load that a fixed plan must hold
	CutDelay  time.Duration
	MinSaving Share
	Guard     bool
	OnStop    OnStop
	Retention time.Duration
	// Levels are the rates at which [VRebalance] turns to another model, rising.
	Levels []Rate
}

// DefaultMinCPU is the min_cpu of a worker that sets none.
const DefaultMinCPU Millicores = 50

// DefaultQuotas are the settings of a configuration with no quotas block.
func DefaultQuotas() Quotas {
	var levels []Rate
	for _, thousandsAMinute := range []Rate{20, 35, 45, 55, 65, 75, 85, 95, 100} {
		levels = append(levels, thousandsAMinute*1000/60)
	}
	return Quotas{
		Algorithm: BayesianOptimisation,
		Interval:  time.Minute,
		Step:      10,
		Horizon:   7 * 24 * time.Hour,
		MinSaving: 0.05,
		Guard:     true,
		OnStop:    RaiseToPeak,
		Retention: 14 * 24 * time.Hour,
		Levels:    levels,
	}
}
