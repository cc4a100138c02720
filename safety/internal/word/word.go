// Package word represents shell words that are known only in part.
//
// A word is a plain string in which a mark stands for each stretch that will be
// known only at run time. The marks are Unicode noncharacters, so they survive
// joining, quoting and parsing again. A command that holds one itself is only
// taken to be less certain than it is.
package word

import "strings"

// The marks.
const (
	Unknown = "\uFDD0" // any text
	Loose   = "\uFDD1" // any text, which the shell will split into more words
	Fetched = "\uFDD2" // any text that came over the network
	Unset   = "\uFDD3" // a variable that has no value now
	Inert   = "\uFDD4" // a number, date or name that cannot be an option
	Some    = "\uFDD5" // some of the paths beneath the folder before the mark
	Every   = "\uFDD6" // nearly all of them

	markPrefix = "\xEF\xB7" // how each mark starts in UTF-8
)

func isMark(r rune) bool { return r >= 0xFDD0 && r <= 0xFDD6 }

// Known reports whether a word holds no mark.
func Known(w string) bool {
	return !strings.Contains(w, markPrefix) || !strings.ContainsFunc(w, isMark)
}

// Wild reports whether part of a word could be any text at all.
func Wild(w string) bool { return !Known(w) && strings.ContainsAny(w, Unknown+Loose+Fetched+Unset) }

// Selection reports whether a word stands for paths that a search will find.
func Selection(w string) bool { return !Known(w) && strings.ContainsAny(w, Some+Every) }

// Prefix returns the part of a word before its first mark.
func Prefix(w string) string {
	if at := strings.IndexFunc(w, isMark); at >= 0 {
		return w[:at]
	}
	return w
}

// MayBeOption reports whether a word could turn out to be an option that its
// known part does not show.
func MayBeOption(w string) bool {
	if !Wild(w) {
		return false
	}
	prefix := Prefix(w)
	if strings.Contains(w, Loose) || prefix == "" && Wild(w[:len(Unknown)]) {
		return true
	}
	return strings.HasPrefix(prefix, "-") && !strings.Contains(prefix, "=")
}

// Blur returns the mark for text that is made from w in some unknown way.
func Blur(w string) string {
	if strings.Contains(w, Fetched) {
		return Fetched
	}
	return Unknown
}

// Show writes each mark as an ellipsis.
func Show(w string) string {
	if Known(w) {
		return w
	}
	return strings.Map(func(r rune) rune {
		if isMark(r) {
			return '…'
		}
		return r
	}, w)
}

// Match reports whether text fits a pattern in which * is any run of characters.
func Match(pattern, text string) bool {
	head, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == text
	}
	text, found := strings.CutPrefix(text, head)
	for found {
		part, more, wild := strings.Cut(rest, "*")
		if !wild {
			return strings.HasSuffix(text, part)
		}
		_, text, found = strings.Cut(text, part)
		rest = more
	}
	return false
}

// Among reports whether text fits one of the space-separated patterns.
func Among(text, patterns string) bool {
	for end := 0; end < len(patterns); end++ {
		start := end
		for end < len(patterns) && patterns[end] > ' ' {
			end++
		}
		if start == end {
			continue
		}
		// Nearly every pattern is ruled out by its ends, and this is the rating's hot spot.
		first, last := patterns[start], patterns[end-1]
		fits := text == "" || (first == '*' || first == text[0]) && (last == '*' || last == text[len(text)-1])
		if fits && Match(patterns[start:end], text) {
			return true
		}
	}
	return false
}

// Stream is what flows through a pipe.
type Stream struct {
	Text string
	// Fed is set on an input that is a pipe, a file or a here-document.
	Fed bool
	// Names is set when Text lists files, of which fewer may really come.
	Names bool
}
