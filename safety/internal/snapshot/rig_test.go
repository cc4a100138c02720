package snapshot

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nlsh-project/nlsh/safety/internal/effect"
	"github.com/nlsh-project/nlsh/safety/internal/treetest"
)

func TestAsOrdinaryUser(t *testing.T) { treetest.AsOrdinaryUser(t, ".") }

// A rig is a working folder and a store beside it.
type rig struct {
	testing.TB
	work  string
	store *Store
}

func newRig(t testing.TB, setup string) *rig {
	root := treetest.Folder(t)
	treetest.Run(t, root, "set -e; mkdir work; cd work; "+setup)
	return rigAt(t, root)
}

func rigAt(t testing.TB, root string) *rig {
	return &rig{t, root + "/work", &Store{Dir: root + "/store", SnapshotBytes: 1 << 30, StoreBytes: 1 << 30, Age: time.Hour}}
}

// effects reads a list such as "delete a/, rename b>c, unknown". A final slash
// means the whole tree.
func (r *rig) effects(list string) (set effect.Set) {
	ops := map[string]effect.Op{
		"read": effect.Read, "create": effect.Create, "write": effect.Write, "mode": effect.Metadata,
		"delete": effect.Delete, "consume": effect.Consume, "rename": effect.Rename, "shred": effect.Shred,
	}
	for item := range strings.SplitSeq(list, ", ") {
		op, paths, _ := strings.Cut(item, " ")
		if op == "unknown" {
			set.Untracked = []string{"runs a script"}
			continue
		}
		from, to, moves := strings.Cut(paths, ">")
		f := effect.File{Op: ops[op], Path: filepath.Join(r.work, from), Tree: strings.HasSuffix(from, "/")}
		if moves {
			f.To = filepath.Join(r.work, to)
		}
		set.Files = append(set.Files, f)
	}
	return set
}

func (r *rig) plan(effects string) *Plan {
	return r.store.Plan(r.Context(), Request{Command: effects, Folder: r.work, Effects: r.effects(effects), BlindToLinks: true})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) save(effects string) *Pending {
	r.Helper()
	pending, err := r.store.Save(r.Context(), r.plan(effects), nil)
	r.must(err)
	return pending
}

func (r *rig) sh(script string) string {
	r.Helper()
	return treetest.Run(r, r.work, script)
}

// run runs a command under a snapshot.
func (r *rig) run(command, effects string) {
	r.Helper()
	pending := r.save(effects)
	r.sh(command)
	r.must(pending.Finish())
}

func (r *rig) list() []Head {
	r.Helper()
	heads, err := r.store.List()
	r.must(err)
	return heads
}

func (r *rig) prepare(id int) *Restoration {
	r.Helper()
	restoration, err := r.store.Prepare(r.Context(), id)
	r.must(err)
	return restoration
}

// undo takes back a snapshot, and returns the paths that were kept.
func (r *rig) undo(id int) string {
	r.Helper()
	restoration := r.prepare(id)
	r.must(restoration.Apply(r.Context()))
	var kept []string
	for _, k := range restoration.Kept {
		kept = append(kept, strings.TrimPrefix(k.Path, r.work+"/"))
	}
	return strings.Join(kept, " ")
}

func (r *rig) state() treetest.State { return treetest.Read(r, r.work) }

func (r *rig) expect(want treetest.State, when string) {
	r.Helper()
	treetest.Expect(r, r.work, want, when)
}

func (r *rig) expectOutput(script, want string) {
	r.Helper()
	if got := strings.Join(strings.Fields(r.sh(script)), " "); got != want {
		r.Errorf("%s printed %q, want %q", script, got, want)
	}
}
