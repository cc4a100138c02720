package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRecallInALaterProcess(t *testing.T) {
	earlier, ctx := newStore(t), t.Context()
	check(t, earlier.Record(ctx, Entry{Dir: "/home/ada/tax", Request: "make a folder for this year's expenses", Command: "mkdir 2031"}))
	for i := range 200 { // all share "folder" with the request
		check(t, earlier.Record(ctx, Entry{Dir: "/home/ada", Request: fmt.Sprint("go to the folder lesson", i), Command: fmt.Sprint("cd lesson", i)}))
	}
	check(t, earlier.Record(ctx, Entry{Dir: "/home/ada", Request: "run the tests", Command: "make test"}))
	check(t, earlier.Close())

	later := storeAt(t, earlier.Path(), nil)
	const roomForTwo = 200
	equal(t, commands(later.Recall(ctx, "go to that expenses folder we made earlier", "", roomForTwo, nil)), []string{"mkdir 2031", "make test"})
	again := commands(later.Recall(ctx, "do that again", "", roomForTwo, nil))
	equal(t, again[len(again)-1], "make test")
	equal(t, commands(later.Recall(ctx, "do that again", "", 0, nil)), nil)
}

func TestAFolderThatTurnedReadOnlyLosesNothing(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("no mode stops root")
	}
	earlier, ctx := newStore(t), t.Context()
	check(t, earlier.AddLine(ctx, "ls"))
	check(t, earlier.Close())
	folder := filepath.Dir(earlier.Path())
	check(t, os.Chmod(folder, 0o500))
	t.Cleanup(func() { check(t, os.Chmod(folder, 0o700)) })

	s := storeAt(t, earlier.Path(), func(message string) { t.Error(message) })
	if err := s.AddLine(ctx, "pwd"); err == nil || !strings.Contains(err.Error(), "writable") {
		t.Errorf("AddLine = %v, want advice about the folder", err)
	}
	check(t, os.Chmod(folder, 0o700))
	check(t, s.AddLine(ctx, "date"))
	equal(t, must(s.Lines(ctx, 0)), []string{"ls", "date"})
}
