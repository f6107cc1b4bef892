// Package manual holds the tests that keep README.md, docs/ and the examples'
// READMEs true. docs/contributing.md says what they ask of a page.
package manual
