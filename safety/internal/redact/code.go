package redact

import "strings"

// loginCall hides the password in login("user", "password") and its like, where
// no name stands beside it.
func (s *scanner) loginCall(start, end int) {
	if next := at(s.text, end); next != '(' && next != '=' {
		return
	}
	text := clip(s.text, end, 300)
	i := skip(text, end, func(c byte) bool { return c == '=' })
	if at(text, i) != '(' || end-start > 80 || !hasSuffix(strings.ToLower(text[start:end]), "login auth authenticate credential credentials authentication getconnection pdo mysqli") {
		return
	}
	var last span
	arguments := 1
	for i++; i < len(text) && text[i] != ')' && isInLine(text[i]); i++ {
		if from, to, quoted := quotedAt(text, i); quoted {
			last, i = span{start: from, end: to}, to
		} else if text[i] == ',' {
			arguments, last = arguments+1, span{}
		}
	}
	if arguments > 1 && at(text, i) == ')' && password.accepts(text[last.start:last.end], true) {
		s.hideValue(last.start, last.end)
	}
}

// belowName returns where a YAML value starts if it is on the line below its
// name, after a | or >. Otherwise it returns i.
func belowName(text string, i int) int {
	if at(text, i) != '|' && at(text, i) != '>' {
		return i
	}
	end := skip(clip(text, i, 4), i+1, func(c byte) bool { return c == '-' || c == '+' || c == '\r' })
	if at(text, end) != '\n' || !isBlank(at(text, end+1)) {
		return i
	}
	return skip(clip(text, end, 80), end+1, isBlank)
}
