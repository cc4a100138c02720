package session

import (
	"context"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/interpreter"
	"github.com/nlsh-project/nlsh/nlsh/internal/app"
)

// shell is the user's shell as the gate sees it. It starts on first use, and
// until it is ready it shows the scope that it will inherit.
type shell struct {
	app       *app.App
	options   interpreter.Options
	inherited host.Scope
	live      *interpreter.Shell
	// console is set in the REPL, where commands are handed the terminal.
	console *console
	// remote is the host that it runs on, or nil.
	remote *app.Remote
}

func newShell(a *app.App) *shell {
	stdout, stderr := a.Screen.CommandStreams()
	return &shell{app: a, remote: a.Remote, inherited: a.ScopeInUse(), options: interpreter.Options{
		Stdin: a.Stdin, Stdout: stdout, Stderr: stderr,
		CaptureBytes: int(a.Config.Context.CommandBytes),
	}}
}

// start begins the shell's start-up without waiting for it.
func (s *shell) start() (err error) {
	if s.live == nil {
		s.live, err = s.app.StartShell(s.options)
	}
	return err
}

// await returns once the shell can take a command.
func (s *shell) await(ctx context.Context) error {
	if err := s.keepLink(ctx); err != nil {
		return err
	}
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
