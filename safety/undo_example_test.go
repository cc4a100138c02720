package safety_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/nlsh-project/nlsh/safety"
)

func ExampleSnapshots() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	folder, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(folder)
	notes := filepath.Join(folder, "notes.txt")
	check(os.WriteFile(notes, []byte("buy milk"), 0o600))

	ctx, command := context.Background(), "rm '"+folder+"'/*.txt"
	snapshots := safety.OpenSnapshots(filepath.Join(folder, "store"), safety.Limits{})
	plan := snapshots.Plan(ctx, safety.Assess(command, nil))
	fmt.Println("undo:", plan.Coverage)

	snapshot, err := snapshots.Save(ctx, plan, nil)
	check(err)
	check(exec.Command("bash", "-c", command).Run())
	check(snapshot.Finish())

	restoration, err := snapshots.Prepare(ctx, "")
	check(err)
	check(restoration.Apply(ctx))
	text, err := os.ReadFile(notes)
	check(err)
	fmt.Println(restoration.Changes[0].Kind, filepath.Base(restoration.Changes[0].Path)+":", string(text))
	// Output:
	// undo: full
	// created notes.txt: buy milk
}

func ExamplePreview() {
	report := safety.Preview(context.Background(), safety.Assess("echo hello > greeting.txt", nil))
	for _, change := range report.Changes {
		fmt.Println(change.Kind, filepath.Base(change.Path))
	}
	// Output: created greeting.txt
}
