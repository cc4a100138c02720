// Package classify tells commands from prose.
package classify

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nlsh-project/nlsh/internal/host"
)

// Reading is how a line reads.
type Reading int

// The readings.
const (
	Unclear Reading = iota
	Command
	Prose
)

// Verdict is a reading and what goes with it.
type Verdict struct {
	Reading    Reading
	Suggestion string
	Incomplete bool
}

// Line reads a line.
func Line(line string, scope host.Scope) Verdict {
	words := strings.Fields(line)
	if len(words) == 0 {
		return Verdict{Reading: Command}
	}
	for _, word := range words[1:] {
		if strings.Contains(" the my all this that is of me a ", " "+word+" ") && words[0] != "echo" {
			return Verdict{Reading: Prose}
		}
	}
	path, _ := scope.Var("PATH")
	_, found := scope.Host().LookPath(words[0], path)
	_, aliased := scope.Alias(words[0])
	if found || aliased || syntax.IsKeyword(words[0]) || strings.ContainsAny(words[0], "/=(!^#") ||
		strings.Contains(" cd export source . alias unset set jobs fg bg type read exec exit history ", " "+words[0]+" ") {
		return Verdict{Reading: Command, Incomplete: Incomplete(line, scope.Dialect())}
	}
	return Verdict{Reading: Prose}
}

// Incomplete reports whether a command needs another line.
func Incomplete(command string, dialect host.Dialect) bool {
	_, err := dialect.Parse(command)
	return syntax.IsIncomplete(err)
}
