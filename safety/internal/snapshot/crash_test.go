package snapshot

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/nlsh-project/nlsh/safety/internal/treetest"
)

// victim runs the calling test in a new process, where it must be killed while
// it does work.
func (r *rig) victim(work string) {
	r.Helper()
	self, err := os.Executable()
	r.must(err)
	cmd := exec.Command(self, "-test.run", "^"+strings.Split(r.Name(), "/")[0]+"$")
	cmd.Env = append(os.Environ(), "VICTIM_ROOT="+strings.TrimSuffix(r.work, "/work"), "VICTIM_WORK="+work)
	output, _ := cmd.CombinedOutput()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGKILL {
		r.Fatalf("the victim ended with %v: %s", cmd.ProcessState, output)
	}
}

// asVictim returns the rig and the work that victim was given, in the new process.
func asVictim(t *testing.T) (*rig, string) {
	return rigAt(t, os.Getenv("VICTIM_ROOT")), os.Getenv("VICTIM_WORK")
}

func die() {
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {}
}

func TestKilledWhileSaving(t *testing.T) {
	if r, work := asVictim(t); work != "" {
		_, _ = r.store.Save(t.Context(), r.plan(work), func(_, _ int64) { die() })
	}
	r := newRig(t, sampleTree)
	before := r.state()
	r.victim("delete d/")
	if heads := r.list(); len(heads) != 0 {
		t.Errorf("listed: %+v", heads)
	}
	r.expect(before, "after the next use of the store")
	r.expectOutput("ls ../store/v1", "")
}

func TestKilledBeforeFinish(t *testing.T) {
	if r, work := asVictim(t); work != "" {
		r.save("delete d/, write n/, write a, rename b>c")
		r.sh(work)
		die()
	}
	r := newRig(t, sampleTree)
	r.victim("rm -r d; mkdir n; mv b c")
	r.sh("echo later > n/work; echo later > a")
	if kept := r.undo(1); kept != "a n n/work" {
		t.Errorf("kept %q", kept)
	}
	r.expectOutput("cat d/x b a n/work", "x beta later later")
}

// fatalContext kills the process once it has been consulted often enough,
// which a restore does before each action and between the chunks of a file.
type fatalContext struct {
	context.Context
	lives int
	end   func()
}

func (c *fatalContext) Err() error {
	if c.lives--; c.lives == 0 {
		c.end()
	}
	return c.Context.Err()
}

const (
	upheavalTree    = "mkdir -p d/ro m ../far; echo 1 > d/ro/f; ln d/ro/f d/g; echo 2 > a; echo 3 > m/f; echo 4 > h; ln h ../far/h; chmod 555 d/ro"
	upheaval        = "chmod -R u+w d; rm -r d; echo new > a; mv m n; mkdir -p c/c; echo 5 >> h"
	upheavalEffects = "mode d/, delete d/, write a, rename m>n, create c/c, write h"
)

// atEveryPoint calls try with each number of lives that ends an undo of upheaval early.
func atEveryPoint(t *testing.T, try func(r *rig, lives int, before, after treetest.State)) {
	const plenty, stride = 1000, 7
	counter := &fatalContext{Context: t.Context(), lives: plenty}
	r := newRig(t, upheavalTree)
	r.run(upheaval, upheavalEffects)
	r.must(r.prepare(1).Apply(counter))
	for lives := 1; lives < plenty-counter.lives; lives += stride {
		r := newRig(t, upheavalTree)
		before := r.state()
		r.run(upheaval, upheavalEffects)
		try(r, lives, before, r.state())
	}
}

func TestKilledWhileRestoring(t *testing.T) {
	if r, work := asVictim(t); work != "" {
		lives, _ := strconv.Atoi(work)
		_ = r.prepare(1).Apply(&fatalContext{t.Context(), lives, die})
	}
	atEveryPoint(t, func(r *rig, lives int, before, after treetest.State) {
		r.victim(strconv.Itoa(lives))
		when := fmt.Sprint("killed at ", lives)
		if a := r.sh("cat a"); a != "2\n" && a != "new\n" {
			t.Errorf("%s, a holds %q", when, a)
		}
		if heads := r.list(); len(heads) == 1 && !heads[0].Undone {
			r.expect(after, when+" and rolled back")
			return
		}
		r.expect(before, when+" and completed")
		r.undo(2)
		r.expect(after, when+", completed and redone")
	})
}

func TestInterruptedUndoCanBeRepeated(t *testing.T) {
	atEveryPoint(t, func(r *rig, lives int, before, _ treetest.State) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if r.prepare(1).Apply(&fatalContext{ctx, lives, cancel}) == nil {
			t.Errorf("interrupted at %d without an error", lives)
		}
		kept := r.undo(1)
		r.expectFiles(before, fmt.Sprintf("interrupted at %d, then kept %q", lives, kept))
	})
}
