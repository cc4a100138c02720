// Package mend judges a command that has ended, with no model call: whether it
// failed, and whether one mistyped word was the cause. It runs nothing.
package mend

import (
	"strings"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/internal/spelling"
)

// Slip returns command with its mistyped word corrected.
func Slip(scope host.Scope, command, output string, status int) (fixed string, ok bool) {
	scope = host.OrProcess(scope)
	name, _, _ := strings.Cut(command, " ")
	if status != 127 || !strings.Contains(output, name) {
		return "", false
	}
	path, _ := scope.Var("PATH")
	meant, ok := spelling.Nearest(name, scope.Host().Programs(path))
	if !ok || meant == name {
		return "", false
	}
	return meant + command[len(name):], true
}
