package session_test

import (
	"context"
	"os"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/nlsh-project/nlsh/internal/testrig/tmux"
	"github.com/nlsh-project/nlsh/nlsh/internal/app"
	"github.com/nlsh-project/nlsh/nlsh/internal/session"
)

// TestMain puts on PATH an nlsh with two faults: /cache panics, and /doctor
// breaks what the prompt itself needs.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"faulty-nlsh": func() {
		a := app.New(app.Process{Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}, app.Flags{})
		var s *session.Session
		s = session.New(a, func(_ context.Context, args []string) error {
			if args[0] == "doctor" {
				s.BreakThePrompt()
				return nil
			}
			panic("a fault")
		})
		a.Report(s.REPL(context.Background(), nil))
	}})
}

func TestAPanicLeavesAWorkingShell(t *testing.T) {
	program, err := exec.LookPath("faulty-nlsh")
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	terminal := tmux.Start(t, tmux.Options{Command: []string{program}, Dir: home, Env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}})
	terminal.Expect("nlsh:~")
	terminal.Line("kept=$((6 * 7))")
	terminal.Expect("nlsh:~")
	terminal.Line("/cache")
	terminal.Expect("this is a bug")
	terminal.Expect("nlsh:~")
	terminal.Line("echo kept=$kept")
	terminal.Expect("kept=42")
	terminal.Expect("nlsh:~")

	terminal.Line("/doctor")
	terminal.Expect("here is your own shell")
	terminal.Line(`echo "plain $0 with $(stty -a | grep -o ' icanon')"`)
	terminal.Expect("plain bash with  icanon")
}
