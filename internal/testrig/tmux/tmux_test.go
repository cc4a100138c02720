package tmux_test

import (
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/tmux"
)

func TestTypedTextReachesTheProgramUnchanged(t *testing.T) {
	s := tmux.Start(t, tmux.Options{Command: []string{"/bin/sh", "-c", `read -r line; echo "got <$line>"; read -r _;`}, Columns: 20})
	s.Line(`-n 找大文件 'a' #{pane_pid} Enter;`)
	s.Expect(`got <-n 找大文件 'a' #{pane_pid} Enter;>`)
}

func TestTheEnvironmentIsOnlyWhatIsGiven(t *testing.T) {
	s := tmux.Start(t, tmux.Options{Command: []string{"/bin/sh", "-c", "/usr/bin/env -u PWD -u OLDPWD -u SHLVL -u _; read -r _"}, Env: []string{"LAST=a b"}})
	s.Wait("LAST=a b")
	if screen := s.Screen(); strings.Count(screen, "=") != 2 {
		t.Errorf("want only TERM and LAST, got:\n%s", screen)
	}
}
