package mend

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxCommand bounds the commands that are read.
const maxCommand = 64 << 10

// texts returns each word with its quoting removed, or "" for a word that is
// known only at run time.
func texts(words []*syntax.Word) []string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i], _ = unquote(word.Parts, false)
	}
	return all
}

func unquote(parts []syntax.WordPart, quoted bool) (text string, known bool) {
	for _, part := range parts {
		piece, ok := "", false
		switch part := part.(type) {
		case *syntax.Lit:
			piece, ok = unescape(part.Value, quoted), true
		case *syntax.SglQuoted:
			piece, ok = part.Value, !part.Dollar
		case *syntax.DblQuoted:
			piece, ok = unquote(part.Parts, true)
		}
		if !ok {
			return "", false
		}
		text += piece
	}
	return text, true
}

func unescape(literal string, quoted bool) string {
	var text strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!quoted || strings.IndexByte("$`\"\\", literal[i+1]) >= 0) {
			i++
		}
		text.WriteByte(literal[i])
	}
	return text.String()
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
