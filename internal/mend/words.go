package mend

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nlsh-project/nlsh/internal/programs"
)

// maxCommand bounds the commands that are read.
const maxCommand = 64 << 10

// texts returns each word with its quoting removed, or "" for a word that is
// known only at run time.
func texts(words []*syntax.Word) []string {
	all := make([]string, len(words))
	for i, word := range words {
		if text, known := programs.Literal(word); known {
			all[i] = text
		}
	}
	return all
}

// programIndex finds the program in a command, past wrappers such as sudo.
func programIndex(words []string) int {
	for at := 0; ; {
		next := at + 1
		switch wrapper := path.Base(words[at]); wrapper {
		case "sudo", "doas", "env", "nice", "nohup", "timeout", "noglob":
			for next < len(words) && isWrapperArgument(words[next-1], words[next]) {
				next++
			}
		case "command", "builtin":
			if next < len(words) && strings.HasPrefix(words[next], "-") {
				return at
			}
		default:
			return at
		}
		if next == len(words) {
			return at
		}
		at = next
	}
}

func isWrapperArgument(previous, word string) bool {
	return previous == "-u" || previous == "-g" || strings.Contains(word, "=") || strings.IndexAny(word, "-0123456789") == 0
}
