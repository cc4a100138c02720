package voice

import (
	"strings"
	"time"
	"unicode"
)

const (
	pauseFrames      = 40  // 0.8 s of quiet ends a phrase
	backgroundFrames = 150 // the background is judged over the last 3 s
	longestPhrase    = 30 * time.Second
)

// phraser cuts endless sound into phrases, in bounded memory.
type phraser struct {
	recent   []float64
	phrase   sound
	speaking bool
	quiet    int // frames since the last loud one
}

// add returns a WAV file when frame ends a phrase.
func (p *phraser) add(frame []byte) (wav []byte) {
	if p.phrase.length() > longestPhrase {
		p.recent = append(p.recent, levelOf(frame))
	} else {
		p.recent = append(p.recent, p.phrase.add(frame))
	}
	p.recent = p.recent[max(0, len(p.recent)-backgroundFrames):]

	p.quiet++
	if p.recent[len(p.recent)-1] > loudAbove(p.recent) {
		p.speaking, p.quiet = true, 0
	}
	if p.speaking && p.quiet >= pauseFrames {
		if p.phrase.length() <= longestPhrase {
			wav = p.phrase.speech()
		}
		p.speaking, p.phrase = false, sound{}
	}
	if !p.speaking && len(p.phrase.levels) > marginFrames {
		p.phrase = sound{p.phrase.pcm[frameBytes:], p.phrase.levels[1:]}
	}
	return wav
}

// CutWords reports whether a transcript begins with the given words, such as a
// wake word, and returns the rest. Case, spacing and punctuation do not count,
// because a transcriber chooses them freely.
func CutWords(transcript, words string) (rest string, found bool) {
	wanted := []rune(strings.Join(strings.FieldsFunc(strings.ToLower(words), isSeparator), ""))
	for i, r := range transcript {
		switch {
		case len(wanted) == 0:
			if !isSeparator(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || r == '\'' || r == '’' {
				return "", false // the word goes on, in a script that has spaces
			}
			return strings.TrimSpace(strings.TrimLeft(transcript[i:], ",.:;!?，。、！？")), true
		case isSeparator(r):
		case unicode.ToLower(r) == wanted[0]:
			wanted = wanted[1:]
		default:
			return "", false
		}
	}
	return "", len(wanted) == 0 && transcript != ""
}

func isSeparator(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
