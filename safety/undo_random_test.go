package safety_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nlsh-project/nlsh/safety"
	"github.com/nlsh-project/nlsh/safety/internal/treetest"
)

var undoSeeds = flag.Int("undo.seeds", 30, "how many random trees to try")

// In these, @A is a path that exists, @D a folder, and @B a path that may not exist.
var (
	growingCommands = []string{"mkdir -p @B", "echo $RANDOM > @B", "echo $RANDOM > @B", "ln -f @A @B", "ln -sr @A @B", "chmod g+w @A"}
	randomCommands  = append([]string{
		"rm -rf @A", "rm -f @A @B", "rm -f @D/*", "rmdir @D", "mv -f @A @B", "mv -f @A @D", "mv -f @D/*.t @B", "cp -f @A @B", "cp -Rf @A @B",
		"echo $RANDOM >> @A", ": > @A", "sed -i s/^/x/ @A", "chmod -R g+w,o-r @A", "touch -t 200001010000 @B", "ln -sfnr @A @B", "gzip -f @A",
		"find @D -name '*.t' -delete", "find @D -empty -delete", "find @D -type f -print0 | xargs -0 rm -f", "find @D -type f -exec gzip -f {} +",
		`for f in @D/*.t; do mv -f "$f" "${f%.t}.u"; done`, `perl -e 'rename shift, shift' @A @B`,
	}, growingCommands...)
	randomNames = []string{"p", "q.t", "r.t", "a b.t", "new\nline", "\xff.t", "é*", "-f", "it's", ".h"}
)

// TestUndoRandomCommands builds random trees, runs random commands from their
// text, and walks back through them. Many fail, in whole or in part.
func TestUndoRandomCommands(t *testing.T) {
	for seed := range uint64(*undoSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			d := newDesk(t, "mkdir -p p/p m; echo 1 > q.t; echo 2 > p/r.t; echo 3 > p/p/q.t")
			for range 2 {
				setup := d.randomLine(random, growingCommands, 5)
				t.Log(setup)
				_, _ = treetest.Try(d.scope.Folder, setup)
			}
			var earlier []treetest.State
			for range 5 {
				before := d.state()
				if plan := d.run(d.randomLine(random, randomCommands, 1+random.IntN(2))); plan.Coverage == safety.NoUndo {
					t.Fatal("nothing was saved")
				}
				saved, err := d.List()
				if d.must(err); len(saved) > len(earlier) {
					earlier = append(earlier, before)
				} else if diff := cmp.Diff(before.Timeless(), d.state().Timeless()); diff != "" {
					t.Fatalf("no snapshot of these changes:\n%s", diff)
				}
			}
			for _, want := range slices.Backward(earlier) {
				kept := d.undo()
				if diff := cmp.Diff(want.Timeless(), d.state().Timeless()); diff != "" {
					t.Fatalf("after an undo that kept %v (-want +got):\n%s", kept, diff)
				}
			}
		})
	}
}

func (d *desk) randomLine(random *rand.Rand, commands []string, count int) string {
	state := treetest.Read(d, d.scope.Folder)
	paths := slices.Sorted(maps.Keys(state))
	folders := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return state[name][0] != 'd' })
	paths = append(slices.DeleteFunc(paths, func(name string) bool { return name == "." }), "p")
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	quote := func(name string) string { return "'./" + strings.ReplaceAll(name, "'", `'\''`) + "'" }

	var line []string
	for range count {
		target := pick(paths)
		if random.IntN(3) > 0 {
			target = path.Join(pick(folders), pick(randomNames))
		}
		line = append(line, strings.NewReplacer("@A", quote(pick(paths)), "@B", quote(target), "@D", quote(pick(folders))).Replace(pick(commands)))
		if len(line) < count && random.IntN(2) == 0 {
			paths = []string{target} // the next command works on this one's result
		}
	}
	return strings.Join(line, "; ")
}
