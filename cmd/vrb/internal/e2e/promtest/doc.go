// Package promtest holds the tests of vrb's commands against a real Prometheus
// and promtool. They have the build tag real.
package promtest
