package snapshot

import (
	"os"
	"testing"
)

func TestAcrossFileSystems(t *testing.T) {
	other, err := os.MkdirTemp("/dev/shm", "nlsh") //nolint:usetesting // it must be on another file system
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(other) })
	r := newRig(t, "mkdir d; echo 1 > d/a; echo 2 > b; ln -s "+other+" other")
	r.store.Dir = other + "/store"
	before := r.state()
	r.run("rm b; mv d other/", "delete b, rename d>other/d")
	after := r.state()
	r.undo(1)
	r.expect(before, "after undo")
	r.expectOutput("ls other/", "store")
	r.undo(2)
	r.expect(after, "after redo")
	r.expectOutput("cat other/d/a", "1")
}
