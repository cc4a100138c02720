package interpreter_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/nlsh-project/nlsh/internal/testrig/sshd"
	"github.com/nlsh-project/nlsh/interpreter"
)

func ExampleConnect() {
	env, folder, stop := practiceHost()
	defer stop()

	ctx := context.Background()
	remote, err := interpreter.Connect(ctx, "box", interpreter.RemoteOptions{Env: env})
	must(err)
	defer remote.Close()
	_, err = remote.Ping(ctx)
	must(err)

	notes := filepath.Join(folder, "notes")
	must(os.WriteFile(notes, []byte("pear\napple\n"), 0o600))
	must(remote.Upload(ctx, notes, "notes"))

	shell, err := remote.Start(interpreter.Options{})
	must(err)
	defer shell.Close()
	result, err := shell.Run(ctx, interpreter.Command{Text: "sort notes >sorted"})
	must(err)

	must(remote.Download(ctx, "sorted", notes))
	sorted, err := os.ReadFile(notes)
	must(err)
	fmt.Printf("status %d\n%s", result.Status, sorted)
	// Output:
	// status 0
	// apple
	// pear
}

// practiceHost starts the host box on this machine. With a real host, leave Env out.
func practiceHost() (env []string, folder string, stop func()) {
	server, err := sshd.New(sshd.Options{})
	must(err)
	return []string{"PATH=" + server.Bin}, server.Temp, server.Close
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}
