package interpreter

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"

	"github.com/nlsh-project/nlsh/internal/host"
)

// Shell runs commands. This first form starts one process for each.
type Shell struct {
	options Options
	ready   chan struct{}
}

// Start returns a Shell.
func Start(options Options) (*Shell, error) {
	s := &Shell{options: options, ready: make(chan struct{})}
	close(s.ready)
	return s, nil
}

// Ready is closed once the shell can take a command.
func (s *Shell) Ready() <-chan struct{} { return s.ready }

// Run runs a command and waits for it.
func (s *Shell) Run(ctx context.Context, command Command) (Result, error) {
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, cmp.Or(s.options.Program, "bash"), "-c", command.Text)
	cmd.Dir, cmd.Env, cmd.Stdin = s.options.Dir, s.options.Env, s.options.Stdin
	cmd.Stdout = io.MultiWriter(cmp.Or(command.Stdout, s.options.Stdout, io.Discard), &output)
	cmd.Stderr = cmp.Or(command.Stderr, s.options.Stderr, s.options.Stdout)
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		return Result{}, err
	}
	return Result{Text: command.Text, Status: cmd.ProcessState.ExitCode(), Output: output.String()}, nil
}

// SendKeys passes keys to the running command.
func (s *Shell) SendKeys([]byte) {}

// TypeAhead takes the keys that no program consumed.
func (s *Shell) TypeAhead() []byte { return nil }

// Resize sets the terminal's size.
func (s *Shell) Resize(_, _ int) {}

// Restart ends a stuck shell.
func (s *Shell) Restart() {}

// Close ends the shell.
func (s *Shell) Close() error { return nil }

// Scope is the shell's view of the machine.
func (s *Shell) Scope() host.Scope {
	scope := host.Process()
	scope.Folder = cmp.Or(s.options.Dir, scope.Folder)
	return scope
}

// Complete finishes the word before the cursor, a byte offset in line.
func (s *Shell) Complete(_ context.Context, _ string, cursor int) (Completions, error) {
	return Completions{Start: cursor}, nil
}

// Prompt is the user's own prompt.
func (s *Shell) Prompt(context.Context) (string, error) { return "$ ", nil }
