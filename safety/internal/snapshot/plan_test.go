package snapshot

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestPlanNamesItsGaps(t *testing.T) {
	for _, c := range []struct {
		setup, effects string
		saves          bool
		gap            string
	}{
		{"echo 1 > a", "read a", false, ""},
		{"echo 1 > a", "write ../../../../../../../../../dev/stdout", false, ""},
		{"echo 1 > a", "delete a", true, ""},
		{"echo 1 > a", "unknown", true, "only the working folder is saved"},
		{"seq 999 > a", "write a", false, "more to save than the limit of 1.0 kB"},
		{"seq 999 > a", "unknown", false, "the working folder is over the limit"},
		{"seq 999 > a; echo 1 > b", "unknown, write b", true, "the working folder is over the limit"},
		{"mkdir d; seq 999 > d/a", "rename d>e", true, ""},
		{"mkdir d; seq 999 > d/a", "mode d/", true, ""},
		{"echo 1 > a", "shred a", false, "it shreds"},
		{"echo 1 > a; echo 2 > b", "shred a, delete b", true, "it shreds"},
		{"echo 1 > a; mkdir ../far; ln a ../far", "delete a", true, "a has hard links elsewhere"},
		{"echo 1 > a", "delete ../", false, "the folder that snapshots are kept in"},
		{"echo 1 > a; touch ../store", "delete a", false, "snapshots cannot be written"},
	} {
		r := newRig(t, c.setup)
		r.store.SnapshotBytes = 1000
		p := r.plan(c.effects)
		if gaps := strings.Join(p.Gaps, "; "); p.Saves != c.saves || !strings.Contains(gaps, c.gap) || c.gap == "" && gaps != "" {
			t.Errorf("%s after %s: saves is %v, gaps %q", c.effects, c.setup, p.Saves, gaps)
		}
	}
}

func TestSocketIsNotPromised(t *testing.T) {
	r := newRig(t, "mkdir d; echo 1 > d/a")
	t.Chdir(r.work)
	listener, err := net.Listen("unix", "d/socket")
	r.must(err)
	defer listener.Close()
	if gaps := r.plan("delete d/").Gaps; len(gaps) != 1 || !strings.HasPrefix(gaps[0], "d/socket is a socket") {
		t.Errorf("gaps: %q", gaps)
	}
	r.run("rm -r d", "delete d/")
	if kept := r.undo(1); kept != "d/socket" {
		t.Errorf("kept %q", kept)
	}
	r.expectOutput("cat d/a", "1")
}

func TestFolderThatCouldNotBeReadIsNotEmptied(t *testing.T) {
	r := newRig(t, "mkdir d; echo 1 > d/a; echo 2 > b; chmod 0 d")
	r.run("chmod 755 d; rm b", "unknown")
	r.undo(1)
	r.expectOutput("chmod 755 d; cat d/a b", "1 2")
}

func TestOnlyPlainDeletionIsLinked(t *testing.T) {
	for effects, want := range map[string]string{
		"delete a": "2", "consume a": "1", "write a": "1", "rename a>b": "1", "delete a, write b": "1", "delete a, unknown": "1",
	} {
		r := newRig(t, "echo 1 > a")
		pending := r.save(effects)
		r.expectOutput("ls -l a | awk '{print $2}'", want)
		r.must(pending.Finish())
		r.expectOutput("ls -l a | awk '{print $2}'; ls ../store/v1", "1")
	}
}

func TestLinkToASurvivorBecomesACopy(t *testing.T) {
	r := newRig(t, "echo old > a")
	r.run("mv a ../away", "delete a")
	r.sh("echo new > ../away")
	r.undo(1)
	r.expectOutput("cat a", "old")
}

func TestWrongPredictionLosesNothingMore(t *testing.T) {
	r := newRig(t, "echo old > a; echo only > b")
	r.run("echo newer > a; mv b c; echo more >> c", "delete a, rename b>c")
	if kept := r.undo(1); kept != "a b" {
		t.Errorf("kept %q", kept)
	}
	r.expectOutput("cat a c", "newer only more")
}

func TestShreddedContentsAreNowhereInTheStore(t *testing.T) {
	r := newRig(t, "echo secret > a; ln a twin; echo 1 > b")
	r.run("echo secret 2 > a", "write a")
	pending := r.save("rename a>c, shred c, unknown")
	r.expectOutput("grep -rl secret ../store; true", "")
	r.must(pending.Finish())
}

func TestStoreInsideTheWorkingFolder(t *testing.T) {
	r := newRig(t, "echo 1 > a; mkdir state; echo 1 > state/db")
	r.store.Dir, r.store.LeaveAlone = r.work+"/.store", []string{r.work + "/state"}
	r.run("echo 2 > a", "unknown")
	r.run("echo 3 > a; echo 3 > state/db", "unknown")
	r.undo(2)
	r.undo(1)
	r.expectOutput("cat a state/db; find .store -type d ! -perm 700", "1 3")
}

func TestExtendedAttributesComeBack(t *testing.T) {
	r := newRig(t, "echo 1 > a")
	want := 4
	if errors.Is(unix.Setxattr(r.work+"/a", "user.tag", []byte("blue"), 0), unix.ENOTSUP) {
		want = -1
	}
	r.run("gzip a", "consume a, write a.gz")
	r.undo(1)
	if size, err := unix.Getxattr(r.work+"/a", "user.tag", nil); size != want {
		t.Errorf("the attribute has %d bytes, want %d (%v)", size, want, err)
	}
}

func TestFailedSaveLeavesNothing(t *testing.T) {
	r := newRig(t, "echo 1 > a; echo 2 > b")
	r.store.SnapshotBytes = 1000
	plan := r.plan("delete a, delete b")
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := r.store.Save(ctx, plan, func(_, _ int64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	r.sh("seq 999 > a")
	if _, err := r.store.Save(t.Context(), plan, nil); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("grown since the plan: %v", err)
	}
	r.expectOutput("ls ../store/v1; find . -type f -links +1", "")
}

func TestSaveThatCannotFitIsRefusedBeforehand(t *testing.T) {
	r := newRig(t, "touch a")
	var disk unix.Statfs_t
	r.must(unix.Statfs(r.work, &disk))
	r.must(os.Truncate(r.work+"/a", int64(disk.Blocks)*int64(disk.Bsize))) //nolint:unconvert // the types differ between platforms
	r.store.SnapshotBytes, r.store.StoreBytes = 1<<60, 1<<60
	if p := r.plan("write a"); p.Saves || !strings.Contains(p.Gaps[0], "free") {
		t.Errorf("plan: %+v", p)
	}
}

func TestProgressRisesToTheTotal(t *testing.T) {
	r := newRig(t, "head -c 9000000 /dev/zero > a; echo 1 > b")
	var last int64
	pending, err := r.store.Save(t.Context(), r.plan("write a, write b"), func(done, total int64) {
		if done < last || total != 9000002 {
			t.Errorf("%d of %d after %d", done, total, last)
		}
		last = done
	})
	r.must(errors.Join(err, pending.Finish()))
	if last != 9000002 {
		t.Errorf("ended at %d", last)
	}
}

func TestPruningAndPurging(t *testing.T) {
	r := newRig(t, "for f in 1 2 3 4; do head -c 400 /dev/zero > $f; done")
	r.store.StoreBytes = 1000
	for i := range 3 {
		r.run(fmt.Sprint("rm ", i+1), fmt.Sprint("delete ", i+1))
	}
	r.expectOutput("ls ../store/v1", "2 3")

	running := r.save("delete 4")
	r.must(r.store.Purge())
	r.sh("rm 4")
	r.must(running.Finish())
	r.expectOutput("ls ../store/v1", "4")

	r.store.Age = time.Nanosecond
	if heads := r.list(); len(heads) != 0 {
		t.Errorf("expired, yet listed: %+v", heads)
	}
}

func TestDamagedSnapshot(t *testing.T) {
	r := newRig(t, "echo 1 > a; echo 2 > b")
	r.run("echo 3 > a", "write a")
	r.run("rm b", "delete b")
	r.sh(`for f in ../store/v1/1/blobs/*/*; do : > $f; done; echo junk >> ../store/v1/2/changes`)
	if _, err := r.store.Prepare(t.Context(), 2); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("Prepare: %v", err)
	}
	if kept := r.undo(1); kept != "a" {
		t.Errorf("kept %q", kept)
	}
}
