package programs

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Literal returns a word with its quoting removed. If some of it is known only
// at run time, known is false and text is what comes before that.
func Literal(word *syntax.Word) (text string, known bool) { return unquote(word.Parts, false) }

func unquote(parts []syntax.WordPart, quoted bool) (text string, known bool) {
	for _, part := range parts {
		piece, ok := "", false
		switch part := part.(type) {
		case *syntax.Lit:
			piece, ok = unescape(part.Value, quoted), true
		case *syntax.SglQuoted:
			if !part.Dollar {
				piece, ok = part.Value, true
			}
		case *syntax.DblQuoted:
			piece, ok = unquote(part.Parts, true)
		}
		text += piece
		if !ok {
			return text, false
		}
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
