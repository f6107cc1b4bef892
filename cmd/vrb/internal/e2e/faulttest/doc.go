// Package faulttest holds the tests that run the built vrb under real faults:
// SIGKILL, a full or read-only disk, a power cut, a damaged state file and a
// restarted Docker engine.
//
// They have the build tag real and need root. They start their own engines and
// mount their own disks, and touch no other.
package faulttest
