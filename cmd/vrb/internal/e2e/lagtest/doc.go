// Package lagtest holds the tests of latency from two counters against real
// servers. Their consumers know nothing of vrb, and time each event for comparison.
package lagtest
