package provider

import "strings"

const (
	openThought  = "<think>"
	closeThought = "</think>"
	blanks       = " \t\r\n"
)

// thoughtFilter removes a leading <think>…</think>, and the space around it,
// from text that arrives in pieces of any size.
type thoughtFilter struct {
	phase   thoughtPhase
	space   []byte // that the text starts with
	pending string // what may be the start of a tag
}

type thoughtPhase int

const (
	beforeThought thoughtPhase = iota
	inThought
	afterThought
	inAnswer
)

// write returns the text that is now known to belong to the answer.
func (f *thoughtFilter) write(piece string) string {
	text := f.pending + piece
	f.pending = ""
	switch f.phase {
	case beforeThought:
		start := strings.TrimLeft(text, blanks)
		f.space = append(f.space, text[:len(text)-len(start)]...)
		if thought, ok := strings.CutPrefix(start, openThought); ok {
			f.phase = inThought
			return f.write(thought)
		}
		if f.pending = start; strings.HasPrefix(openThought, start) {
			return ""
		}
		return f.flush()
	case inThought:
		if _, rest, ok := strings.Cut(text, closeThought); ok {
			f.phase = afterThought
			return f.write(rest)
		}
		f.pending = text[max(0, len(text)-len(closeThought)):]
		return ""
	case afterThought:
		if text = strings.TrimLeft(text, blanks); text != "" {
			f.phase = inAnswer
		}
	}
	return text
}

// flush returns what was held back in case it opened a thought.
func (f *thoughtFilter) flush() string {
	if f.phase != beforeThought {
		return ""
	}
	held := string(f.space) + f.pending
	*f = thoughtFilter{phase: inAnswer}
	return held
}

func (f *thoughtFilter) thinking() bool { return f.phase == inThought }
