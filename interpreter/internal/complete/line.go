// Package complete turns a half-typed line into a question for a shell's own
// completion, turns the answer into words that are ready to insert, and
// completes commands, variables and files when the shell has nothing to say.
package complete

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Line is the simple command that a cursor is in. No parser will do for finding
// it, as the text stops anywhere, often inside a quote.
type Line struct {
	// Before holds the words before the last, from the program's name on.
	Before []string
	// Start is the byte offset of the last word, which may be empty.
	Start int
	// Word is that word with backslashes in place of its quotes.
	Word string
	// Redirected means that the word follows < or >.
	Redirected bool
}

// leaders are the words after which a command's name still has to come.
var leaders = []string{"if", "then", "elif", "else", "while", "until", "do", "!", "{", "time"}

// Split reads the text before a cursor.
func Split(text string) Line {
	var (
		line  Line
		outer []Line // the commands that $( and ` have interrupted
		word  strings.Builder
		quote byte
		ticks bool
	)
	endWord := func(next int) {
		done := word.String()
		switch {
		case line.Start == next-1:
		case line.Redirected:
			line.Redirected = false
		case len(line.Before) > 0 || !slices.Contains(leaders, done) && !isAssignment(done):
			line.Before = append(line.Before, done)
		}
		word.Reset()
		line.Start = next
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == quote:
			quote = 0
		case c == '\\' && quote != '\'' && (quote == 0 || strings.IndexAny(text[i+1:], "$`\"\\") == 0):
			if i++; i < len(text) && text[i] != '\n' {
				word.WriteString(text[i-1 : i+1])
			} else if i < len(text) && line.Start == i-1 {
				line.Start = i + 1 // the line is continued between words
			}
		case quote != 0:
			if strings.IndexByte(special, c) >= 0 && (c != '$' || quote == '\'') {
				word.WriteByte('\\')
			}
			word.WriteByte(c)
		case c == '\'' || c == '"':
			quote = c
		case c == ' ' || c == '\t':
			endWord(i + 1)
		case c == '<' || c == '>':
			if strings.Trim(word.String(), "0123456789") == "" {
				line.Start = i // a descriptor's number is not a word
			}
			endWord(i + 1)
			line.Redirected = true
		case c == '(' || c == '`' && !ticks:
			ticks = ticks || c == '`'
			outer, line = append(outer, line), Line{Start: i + 1}
			word.Reset()
		case (c == ')' || c == '`') && len(outer) > 0:
			ticks = ticks && c != '`'
			line, outer = outer[len(outer)-1], outer[:len(outer)-1]
			word.Reset()
			word.WriteString(text[line.Start : i+1])
		case c == '&' && line.Redirected && line.Start == i: // as in 2>&1
			line.Start++
		case strings.IndexByte(";&|\n)", c) >= 0:
			line = Line{Start: i + 1}
			word.Reset()
		default:
			word.WriteByte(c)
		}
	}
	line.Word = word.String()
	return line
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && syntax.ValidName(name)
}

// Text is the command as the shell is to see it.
func (l Line) Text() string { return strings.Join(append(slices.Clone(l.Before), l.Word), " ") }

// BashWords splits the command as bash does for COMP_WORDS, where = and : are
// words of their own.
func (l Line) BashWords() []string {
	var words []string
	for _, word := range append(slices.Clone(l.Before), l.Word) {
		start := 0
		for _, at := range breaks(word) {
			if at > start {
				words = append(words, word[start:at])
			}
			words, start = append(words, word[at:at+1]), at+1
		}
		if start < len(word) || word == "" {
			words = append(words, word[start:])
		}
	}
	return words
}

// breaks finds each = and : that is not quoted.
func breaks(word string) (offsets []int) {
	for i := 0; i < len(word); i++ {
		switch word[i] {
		case '\\':
			i++
		case '=', ':':
			offsets = append(offsets, i)
		}
	}
	return offsets
}

// cutAtBreak splits a word after its last = or :.
func cutAtBreak(word string) (kept, rest string) {
	if offsets := breaks(word); len(offsets) > 0 {
		at := offsets[len(offsets)-1] + 1
		return word[:at], word[at:]
	}
	return "", word
}

// special is what needs a backslash in bash or zsh.
const special = " \t!\"#$&'()*;<>?[\\]^`{|}~"

// escape quotes text with backslashes, so that more can be typed after it.
func escape(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		quoted, _ := syntax.Quote(text, syntax.LangBash) // it refuses only NUL, which no name has
		return quoted
	}
	var word strings.Builder
	for i, c := range []byte(text) {
		if strings.IndexByte(special, c) >= 0 || c == '=' && i == 0 {
			word.WriteByte('\\')
		}
		word.WriteByte(c)
	}
	return word.String()
}

func unescape(word string) string {
	var text strings.Builder
	for i := 0; i < len(word); i++ {
		if word[i] == '\\' && i+1 < len(word) {
			i++
		}
		text.WriteByte(word[i])
	}
	return text.String()
}
