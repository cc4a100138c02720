// Package poll lets tests wait for a condition instead of sleeping.
package poll

import (
	"os"
	"strconv"
	"testing"
	"time"
)

// Deadline is how long a test waits for anything. NLSH_TEST_TIME_SCALE
// multiplies it on a slow machine.
func Deadline() time.Duration {
	scale, err := strconv.ParseFloat(os.Getenv("NLSH_TEST_TIME_SCALE"), 64)
	if err != nil {
		scale = 1
	}
	return time.Duration(scale * float64(30*time.Second))
}

// Reached reports whether done became true before the Deadline.
func Reached(done func() bool) bool {
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for end := time.Now().Add(Deadline()); !done(); <-tick.C {
		if time.Now().After(end) {
			return false
		}
	}
	return true
}

// Until fails the test unless done becomes true before the Deadline.
func Until(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	if !Reached(done) {
		tb.Fatalf("timed out waiting for %s", what)
	}
}
