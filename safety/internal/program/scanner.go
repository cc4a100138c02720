package program

import "strings"

// maxTokens bounds how much of a script is looked at.
const maxTokens = 2000

// A scanner reads the small languages that programs take as arguments.
type scanner struct{ rest string }

func (s *scanner) skip(set string) { s.rest = strings.TrimLeft(s.rest, set) }

func (s *scanner) take() (b byte) {
	if s.rest != "" {
		b, s.rest = s.rest[0], s.rest[1:]
	}
	return b
}

// until takes the text before any of the given characters.
func (s *scanner) until(stops string) string {
	end := strings.IndexAny(s.rest, stops)
	if end < 0 {
		end = len(s.rest)
	}
	text := s.rest[:end]
	s.rest = s.rest[end:]
	return strings.TrimSpace(text)
}

// delimited skips past the next delimiter, and reports whether there was one.
func (s *scanner) delimited(delimiter byte, isPattern bool) bool {
	for s.rest != "" {
		switch b := s.take(); {
		case b == delimiter:
			return true
		case b == '\\':
			s.take()
		case b == '[' && isPattern:
			s.rest = afterBracket(s.rest)
		}
	}
	return false
}

// afterBracket skips the rest of a bracket expression.
func afterBracket(text string) string {
	rest := strings.TrimPrefix(strings.TrimPrefix(text, "^"), "]")
	for rest != "" && rest[0] != ']' {
		if _, after, closed := strings.Cut(rest, ":]"); strings.HasPrefix(rest, "[:") && closed {
			rest = after
		} else {
			rest = rest[1:]
		}
	}
	if rest == "" {
		return text
	}
	return rest[1:]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isNameByte(b byte) bool { return b == '_' || isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' }
