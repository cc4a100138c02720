package session

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nlsh-project/nlsh/interpreter"
	"github.com/nlsh-project/nlsh/nlsh/internal/app"
)

// Line is one line given on the command line.
type Line struct {
	Text string
	// Arguments become $0, $1 and so on for a shell line.
	Arguments []string
	// Piped makes standard input the context of a request or a question.
	Piped bool
}

// Line handles one line. An empty one is the named agent's own request.
func (s *Session) Line(ctx context.Context, line Line) error {
	route := s.classify(line.Text)
	if line.Text == "" {
		named, err := s.namedAgent()
		if err != nil || named.Request == "" {
			return err
		}
		line.Text, route = named.Request, interpreter.Classification{Kind: interpreter.KindNatural, Text: named.Request}
	}
	if route.Kind == interpreter.KindShell && len(s.attachments) > 0 && s.repl == nil && !s.Flags.Print {
		s.Screen.Warn("--file is not used, because this line is a command and not a request")
	}
	if route.Kind == interpreter.KindShell && s.canStepAside() {
		return s.Become(append([]string{"-c", route.Text}, line.Arguments...)...)
	}
	forModel := route.Kind == interpreter.KindNatural || route.Kind == interpreter.KindChat || s.Flags.Print
	if line.Piped && forModel && !term.IsTerminal(int(s.Stdin.Fd())) {
		if err := s.attachPiped(ctx); err != nil {
			return err
		}
	}
	if s.repl == nil {
		s.warnOfSkipping()
	}
	return s.dispatch(ctx, line.Text, route)
}

// canStepAside reports that nlsh has nothing to add to a shell line.
func (s *Session) canStepAside() bool {
	flags := s.Flags
	return s.repl == nil && !flags.Print && !flags.JSON && flags.Timeout == 0 && flags.Remote == "" && !s.Config.Undo.Typed
}

// Script handles each line of input as if typed, and stops at the first failure.
func (s *Session) Script(ctx context.Context, input io.Reader) error {
	s.warnOfSkipping()
	if input == io.Reader(s.Stdin) {
		s.shell.withoutInput()
	}
	if !s.Flags.Print {
		if err := s.shell.await(ctx); err != nil {
			return err
		}
	}
	lines := bufio.NewScanner(decoded(input))
	lines.Buffer(nil, maxLineBytes)
	for s.status == 0 && !s.ended {
		text, err := interruptible(ctx, func() (string, error) { return s.nextCommand(lines) })
		if err != nil {
			if errors.Is(err, io.EOF) {
				break
			}
			return err
		}
		s.handle(ctx, text)
	}
	return s.status.Err()
}

// nextCommand reads a line, and as many more as it takes to finish a command.
func (s *Session) nextCommand(lines *bufio.Scanner) (text string, err error) {
	for lines.Scan() {
		text += lines.Text()
		if len(text) > maxLineBytes || !s.incomplete(text) {
			return text, nil
		}
		text += "\n"
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", errLongLine
	case err == nil && text != "":
		return "", app.Usage.Because(fmt.Errorf("the input ends in the middle of a command: %.60q", text))
	default:
		return "", cmp.Or(err, io.EOF)
	}
}

func decoded(input io.Reader) io.Reader {
	return transform.NewReader(input, unicode.BOMOverride(transform.Nop))
}

// interruptible stops waiting for a read that cannot itself be cancelled.
func interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
