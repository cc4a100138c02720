package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/sandbox"
)

func TestBoxShowsOnlyItsOwnFolder(t *testing.T) {
	t.Setenv("CALLERS_VARIABLE", "x")
	shown, hidden := t.TempDir(), t.TempDir()
	box := sandbox.Box{Dir: t.TempDir(), ReadOnly: []string{shown}, Env: []string{"SHOWN=" + shown, "HIDDEN=" + hidden}}
	if err := box.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, holds := range []string{
		`touch ~/made`,
		`test -d "$SHOWN" && ! touch "$SHOWN/made"`,
		`! test -e "$HIDDEN"`,
		`test -z "$CALLERS_VARIABLE"`,
		`test "$(wc -l < /proc/net/route)" -le 1`,
	} {
		if output, err := box.Shell(t.Context(), holds).CombinedOutput(); err != nil {
			t.Errorf("%s: %v: %s", holds, err, output)
		}
	}
	if _, err := os.Stat(filepath.Join(box.Dir, "made")); err != nil {
		t.Error(err)
	}
}
