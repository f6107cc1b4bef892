// Package sizetest holds the whole command to docs/size-limits.md: past each
// limit it refuses, and below them its cost grows with its input.
package sizetest
