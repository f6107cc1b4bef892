// Package promises has no code. Its tests hold vrb to its two promises: what
// worked against a release keeps working, and what a release stored still opens.
//
// Each testdata/*.txt lists what has been promised, one fact a line. A line that
// no longer holds is a break. New facts are added, and none removed, by
//
//	go test ./cmd/vrb/internal/e2e/promises -record
//
// Each folder of testdata/released holds configurations, and the files that one
// release wrote for them. They are never edited. After a change of format, copy
// the newest folder's configurations to a new one, and -record writes the rest.
package promises
