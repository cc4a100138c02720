package snapshot

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nlsh-project/nlsh/safety/internal/treetest"
)

var seeds = flag.Int("seeds", 10, "how many random trees to try")

// TestRandomCommands builds random trees, applies random commands, walks back
// through them and forward again. Commands may fail, in whole or in part.
func TestRandomCommands(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			r := newRig(t, "mkdir -p p/q r; echo 1 > s; echo 2 > p/s; echo 3 > p/q/r; echo 4 > r/p")
			var setup []string
			for range 6 {
				command, _ := randomCommand(random, r.state())
				setup = append(setup, command)
			}
			_, _ = treetest.Try(r.work, strings.Join(setup, "\n"))

			states := []treetest.State{r.state()}
			for range 5 {
				command, effects := randomCommand(random, r.state())
				if random.IntN(3) == 0 {
					second, more := randomCommand(random, r.state())
					command, effects = command+"; "+second, effects+", "+more
				}
				if random.IntN(5) == 0 {
					effects = "unknown"
				}
				t.Logf("%s  # %s", command, effects)
				pending := r.save(effects)
				_, _ = treetest.Try(r.work, command)
				r.must(pending.Finish())
				if len(r.list()) < len(states) {
					states = states[:len(states)-1] // at most a folder's time moved
				}
				states = append(states, r.state())
			}
			count := len(states) - 1
			for id := count; id > 0; id-- {
				kept := r.undo(id)
				r.expectFiles(states[id-1], fmt.Sprintf("after undoing %d, which kept %q", id, kept))
			}
			for id := 1; id <= count; id++ {
				kept := r.undo(2*count + 1 - id)
				r.expectFiles(states[id], fmt.Sprintf("after redoing %d, which kept %q", id, kept))
			}
		})
	}
}

// expectFiles is expect without the times of folders.
func (r *rig) expectFiles(want treetest.State, when string) {
	r.Helper()
	if diff := cmp.Diff(want.Timeless(), r.state().Timeless()); diff != "" {
		r.Fatalf("%s (-want +got):\n%s", when, diff)
	}
}

func randomCommand(random *rand.Rand, state treetest.State) (command, effects string) {
	existing := slices.Sorted(maps.Keys(state))
	existing = slices.DeleteFunc(existing, func(name string) bool { return name == "." })
	names := []string{"p", "q", "r", "s", "a b", "new\nline", "\xff", "é*"}
	pick := func(fresh bool) string {
		name := names[random.IntN(len(names))]
		if len(existing) == 0 {
			return name
		}
		old := existing[random.IntN(len(existing))]
		switch {
		case !fresh:
			return old
		case state[old][0] == 'd':
			return old + "/" + name
		}
		return name
	}
	templates := [][2]string{
		{"rm -rf A", "delete A/"},
		{"rm -f A", "delete A"},
		{"mv -fT A B", "rename A>B"},
		{"mv -fT A B", "rename A>B"},
		{"cp -fT A B", "write B"},
		{"echo $RANDOM > B", "write B"},
		{"echo $RANDOM >> A", "write A"},
		{"sed -i s/^/x/ A", "write A"},
		{"chmod -R g+w,o-r A", "mode A/"},
		{"chmod u-w A", "mode A"},
		{"touch -c -t 200001010000 A", "mode A"},
		{"mkdir -p B", "create B"},
		{"test -f A && ! test -L A && ln -fT A B", "delete B, create B"},
		{"ln -sfT nowhere/at/all B", "delete B, create B"},
		{"gzip -f A", "consume A, write A.gz"},
		{"find A -type f -delete", "delete A/"},
	}
	template := templates[random.IntN(len(templates))]
	a, b := pick(false), pick(random.IntN(3) > 0)
	quoted := strings.NewReplacer(" A", " '"+a+"'", " B", " '"+b+"'")
	return quoted.Replace(template[0]), strings.NewReplacer("A", a, "B", b).Replace(template[1])
}
