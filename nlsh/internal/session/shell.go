package session

import (
	"context"
	"fmt"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/interpreter"
	"github.com/nlsh-project/nlsh/nlsh/internal/app"
)

// shell is the user's shell as the gate sees it. It starts on first use, and
// until it is ready it shows the scope that it will inherit.
type shell struct {
	options   interpreter.Options
	inherited host.Scope
	live      *interpreter.Shell
	// console is set in the REPL, where commands are handed the terminal.
	console *console
}

func newShell(a *app.App) *shell {
	stdout, stderr := a.Screen.CommandStreams()
	return &shell{inherited: a.Scope(), options: interpreter.Options{
		Program: a.Config.ShellProgram(), Env: a.Environ, Stdin: a.Stdin, Stdout: stdout, Stderr: stderr,
		CaptureBytes: int(a.Config.Context.CommandBytes),
	}}
}

// start begins the shell's start-up without waiting for it.
func (s *shell) start() (err error) {
	if s.live == nil {
		if s.live, err = interpreter.Start(s.options); err != nil {
			return app.Usage.Because(fmt.Errorf("%w; NLSH_SHELL chooses the shell", err))
		}
	}
	return nil
}

// await returns once the shell can take a command.
func (s *shell) await(ctx context.Context) error {
	if err := s.start(); err != nil || s.ready() {
		return err
	}
	if s.console != nil {
		return s.console.await(ctx, s.live)
	}
	select {
	case <-s.live.Ready():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *shell) ready() bool {
	if s.live == nil {
		return false
	}
	select {
	case <-s.live.Ready():
		return true
	default:
		return false
	}
}

func (s *shell) Scope() host.Scope {
	if s.ready() {
		return s.live.Scope()
	}
	return s.inherited
}

func (s *shell) Run(ctx context.Context, command interpreter.Command) (interpreter.Result, error) {
	if err := s.await(ctx); err != nil {
		return interpreter.Result{}, err
	}
	if s.console != nil {
		return s.console.run(ctx, s.live, command)
	}
	return s.live.Run(ctx, command)
}

// withoutInput keeps commands from reading the script that they are part of.
func (s *shell) withoutInput() { s.options.Stdin = nil }

func (s *shell) close() {
	if s.live != nil {
		_ = s.live.Close() // nothing is left to do about a shell that will not end
	}
}
