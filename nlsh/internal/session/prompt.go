package session

import (
	"context"

	"github.com/fatih/color"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/internal/visible"
)

func (s *Session) prompt(context.Context) string {
	scope := s.shell.Scope()
	name, mark := "nlsh", "$"
	if remote := scope.Host().Name(); remote != "" {
		name += "[" + visible.Line(remote) + "]"
	}
	if scope.Host().System().Root {
		mark = "#"
	}
	dir := visible.Line(host.Abbreviate(scope, scope.Dir()))
	return s.microphoneMark() + s.Screen.Paint(name, color.FgGreen, color.Bold) + ":" + s.Screen.Paint(dir, color.FgBlue, color.Bold) + mark + " "
}
