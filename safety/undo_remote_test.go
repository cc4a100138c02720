package safety_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/safety"
	"github.com/nlsh-project/nlsh/safety/internal/treetest"
)

// nearHost is this machine posing as a host, so that the scripts run without sshd.
type nearHost struct {
	host.Host
	home, tools string
}

func (nearHost) Name() string { return "box" }
func (nearHost) Forget()      {}

func (h nearHost) System() host.System { return host.System{Tools: h.tools, Root: os.Geteuid() == 0} }

func (h nearHost) Script(ctx context.Context, script string) ([]byte, error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, "sh")
	cmd.Stdin, cmd.Stderr = strings.NewReader("{ "+script+"\n} </dev/null"), &complaint
	cmd.Env = []string{"HOME=" + h.home, "PATH=" + os.Getenv("PATH")}
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &complaint)
	}
	return output, err
}

type hostRig struct {
	*testing.T
	scope     *host.Fixed
	snapshots *safety.Snapshots
}

func onHost(t *testing.T) hostRig {
	t.Parallel()
	if host.Local().System().Tools != "GNU" {
		t.Skip("undo on a host needs GNU tools")
	}
	folder := treetest.Folder(t)
	treetest.Run(t, folder, `mkdir -p d/e empty; echo 1 >a; echo 2 >b; touch -r a b; echo 3 >d/e/f; chmod 750 d; chmod 4755 b
ln -s a link; echo 4 >$'d/it\'s \n\\ $(odd) \xff'`)
	scope := &host.Fixed{Machine: nearHost{host.Local(), treetest.Folder(t), "GNU"}, Folder: folder, Vars: map[string]string{"PATH": os.Getenv("PATH")}}
	return hostRig{t, scope, safety.OpenSnapshots("/dev/null/unused", safety.Limits{SnapshotBytes: 1000}).On(scope)}
}

func (r hostRig) plan(command string) safety.Plan {
	return r.snapshots.Plan(r.Context(), safety.Assess(command, r.scope))
}

func (r hostRig) begin(command string) *safety.Snapshot {
	r.Helper()
	plan := r.plan(command)
	snapshot, err := r.snapshots.Save(r.Context(), plan, nil)
	if err != nil || plan.Coverage != safety.FullUndo {
		r.Fatalf("%s: %v, %s (%s)", command, err, plan.Coverage, plan.Note)
	}
	treetest.Run(r, r.scope.Folder, command)
	return snapshot
}

func (r hostRig) run(command string) {
	r.Helper()
	if err := r.begin(command).Finish(); err != nil {
		r.Fatal(err)
	}
}

func (r hostRig) apply(restoration *safety.Restoration, err error) []safety.Kept {
	r.Helper()
	if err == nil {
		err = restoration.Apply(r.Context())
	}
	if err != nil {
		r.Fatal(err)
	}
	return restoration.Kept
}

func (r hostRig) undo() []safety.Kept { return r.apply(r.snapshots.Prepare(r.Context(), "")) }

func (r hostRig) state() treetest.State { return treetest.Read(r, r.scope.Folder).Timeless() }

func (r hostRig) expect(want treetest.State, when string) {
	r.Helper()
	if diff := cmp.Diff(want, r.state()); diff != "" {
		r.Fatalf("%s (-want +got):\n%s", when, diff)
	}
}

func TestUndoAndRedoOnAHost(t *testing.T) {
	for _, command := range []string{
		"rm -r d link", "rm -rf ./*", "mv a b", "mv d moved", "mv d moved && ln -s moved d", "echo new >link", "sed -i s/3/4/ d/e/f",
		"chmod -R 700 .", "mkdir -p x/y && touch x/y/z", "cp -r d empty", "rm a && mkdir a", "rm -r d && touch d", "ln -sf b link", "gzip a",
	} {
		t.Run(command, func(t *testing.T) {
			r := onHost(t)
			before := r.state()
			r.run(command)
			after := r.state()
			r.undo()
			r.expect(before, "after undo")
			r.apply(r.snapshots.PrepareRedo(t.Context()))
			r.expect(after, "after redo")
			r.undo()
			r.expect(before, "after the second undo")
		})
	}
}

func TestUndoOnAHostGoesBackStepByStep(t *testing.T) {
	r := onHost(t)
	before := r.state()
	r.run("echo more >>a")
	r.run("mv a d")
	r.run("rm -f missing")
	r.run("rm -r d")
	for range 3 {
		r.undo()
	}
	r.expect(before, "after three undos")
	if _, err := r.snapshots.Prepare(t.Context(), ""); !errors.Is(err, safety.ErrNothingToUndo) {
		t.Errorf("a fourth: %v", err)
	}
}

func TestUndoOnAHostKeepsLaterWork(t *testing.T) {
	r := onHost(t)
	r.run("echo x >a; rm b; mkdir -p new/deep; touch new/made")
	treetest.Run(t, r.scope.Folder, "cp -p a was; echo y >a; touch -r was a; echo mine >new/deep/later")
	kept := r.undo()
	if got := treetest.Run(t, r.scope.Folder, "cat a b new/deep/later; ls new"); got != "y\n2\nmine\ndeep\n" {
		t.Errorf("the files hold %q", got)
	}
	if earlier, _ := os.ReadFile(kept[0].Earlier); len(kept) != 3 || string(earlier) != "1\n" {
		t.Errorf("kept %v, with %q", kept, earlier)
	}
}

func TestUndoOnAHostAfterTheLinkDropped(t *testing.T) {
	r := onHost(t)
	r.begin("rm -r d; echo x >a")
	if kept := r.undo(); len(kept) != 1 || treetest.Run(t, r.scope.Folder, "cat d/e/f a") != "3\nx\n" {
		t.Errorf("kept %v", kept)
	}
}

func TestWhatCannotBeUndoneOnAHost(t *testing.T) {
	r := onHost(t)
	treetest.Run(t, r.scope.Folder, "head -c 2000 /dev/zero >large")
	refused := func(command, why string) {
		if plan := r.plan(command); plan.Coverage != safety.NoUndo || !strings.Contains(plan.Note, why) {
			t.Errorf("%s: %s (%s)", command, plan.Coverage, plan.Note)
		}
	}
	refused("rm large", "over the limit")
	refused("shred a", "shredded")
	refused("make", "only the files that a command names")
	refused("rm -r "+r.scope.Machine.(nearHost).home, "where the copies would be kept")
	r.scope.Machine = nearHost{host.Local(), "", "BSD"}
	refused("rm a", "lacks GNU find")
}
