package app

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/nlsh-project/nlsh/internal/host"
)

// Scope is what a new shell with no rc file would inherit from this process.
func (a *App) Scope() *host.Fixed {
	scope := host.Process()
	if strings.HasPrefix(filepath.Base(a.Config.ShellProgram()), "zsh") {
		scope.Shell = host.Zsh
		return scope
	}
	scope.Functions = map[string]string{}
	for variable, body := range scope.Vars { // bash's exported functions
		if name, found := strings.CutPrefix(variable, "BASH_FUNC_"); found {
			name = strings.TrimSuffix(name, "%%")
			scope.Functions[name] = name + " " + body
		}
	}
	return scope
}

// Become replaces this process with the user's shell. It returns only on failure.
func (a *App) Become(args ...string) error {
	program := a.Config.ShellProgram()
	path, err := exec.LookPath(program)
	if err == nil {
		a.Close()
		err = syscall.Exec(path, append([]string{filepath.Base(program)}, args...), a.Environ)
	}
	return Usage.Because(fmt.Errorf("cannot start the shell: %w; NLSH_SHELL chooses another", err))
}
