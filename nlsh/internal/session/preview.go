package session

import (
	"context"
	"errors"

	"github.com/nlsh-project/nlsh/nlsh/internal/app"
	"github.com/nlsh-project/nlsh/safety"
)

// preview shows what a command would change, and changes nothing.
func (s *Session) preview(ctx context.Context, command string) error {
	if command == "" {
		return app.Usage.Because(errors.New("name the command to preview: /preview COMMAND"))
	}
	if err := s.shell.await(ctx); err != nil {
		return err
	}
	scope := s.shell.Scope()
	done := s.Screen.Wait("Previewing")
	report := safety.Preview(ctx, safety.Assess(command, scope))
	done()
	if ctx.Err() == nil {
		s.Screen.Preview(report, scope)
	}
	return ctx.Err()
}
