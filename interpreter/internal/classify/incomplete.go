package classify

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/nlsh-project/nlsh/internal/host"
)

// maxParsed bounds the commands that Incomplete reads. A longer one is left to
// the shell, which asks for more itself.
const maxParsed = 64 << 10

// Incomplete reports whether a command needs another line.
func Incomplete(command string, dialect host.Dialect) bool {
	if len(command) > maxParsed {
		return false
	}
	// The parser forgives an open here-document or a last backslash at the end
	// of input. So a line is added: after a finished command it stands alone.
	source := command + "\n:"
	file, err := dialect.Parse(source)
	if err != nil {
		return syntax.IsIncomplete(err) || awaitsKeyword(command, dialect)
	}
	last := len(file.Stmts) - 1
	return last < 0 || int(file.Stmts[last].Pos().Offset()) != len(source)-1
}

// awaitsKeyword covers "for f in *", where the added line is itself an error.
func awaitsKeyword(command string, dialect host.Dialect) bool {
	_, err := dialect.Parse(command + "\n")
	return syntax.IsIncomplete(err)
}
