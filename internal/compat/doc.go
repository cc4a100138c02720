// Package compat holds api.txt, the list of what other Go programs can use, and
// the test that compares the source with it.
//
// A line that has been released is a promise and stays. To add lines, run
//
//	go test ./internal/compat -update
package compat
