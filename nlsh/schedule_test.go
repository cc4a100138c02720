package nlsh_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestScheduleAsksOnceAndRunsNothing(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	crontab := "#!/bin/sh\nif [ \"$1\" = - ]; then cat >\"$HOME/table\"; fi\n"
	if err := os.WriteFile(filepath.Join(bin, "crontab"), []byte(crontab), 0o700); err != nil {
		t.Fatal(err)
	}
	u := launch(t, setting{
		command: []string{"sh", "-c", "nlsh schedule add daily 'please make a file for me'; read -r _"},
		env:     []string{"PATH=" + bin + ":" + os.Getenv("PATH")},
	}, proposes("touch made"))
	u.Expect("Command: touch made")
	u.Expect("Schedule it? [y/n]: ")
	u.wantFile("table", false)
	u.enter("y", "Scheduled.")
	if table, err := os.ReadFile(filepath.Join(u.home, "table")); !strings.Contains(string(table), " -c 'touch made' # nlsh:") {
		t.Errorf("the crontab is %q, %v", table, err)
	}
	u.wantFile("made", false)
}
