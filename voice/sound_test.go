package voice

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/nlsh-project/nlsh/internal/testrig/microphone"
)

func synth(t *testing.T, effects string) []byte {
	return microphone.Sox(t, nil, "-n "+microphone.Raw+" - synth "+effects)
}

// mix lays b over a, which must be no shorter.
func mix(a, b []byte) []byte {
	mixed := slices.Clone(a)
	for i := range len(b) / 2 {
		binary.LittleEndian.PutUint16(mixed[2*i:], uint16(int16(32767*max(-1, min(1, sample(a, i)+sample(b, i))))))
	}
	return mixed
}

func padded(pcm []byte) []byte {
	return slices.Concat(microphone.Silence(time.Second), pcm, microphone.Silence(time.Second))
}

func frames(pcm []byte) [][]byte {
	return slices.Collect(slices.Chunk(pcm[:len(pcm)/frameBytes*frameBytes], frameBytes))
}

func speechIn(pcm []byte) []byte {
	var s sound
	for _, frame := range frames(pcm) {
		s.add(frame)
	}
	return s.speech()
}

func phrasesIn(pcm []byte) (count int) {
	var p phraser
	for _, frame := range frames(pcm) {
		if p.add(frame) != nil {
			count++
		}
	}
	return count
}

func TestNoiseIsNotSpeech(t *testing.T) {
	for _, effects := range []string{
		"3 whitenoise vol 0.3", "3 pinknoise vol 0.5", "3 brownnoise vol 0.8", "3 whitenoise vol 0.001",
		"3 sine 440 vol 0.5", "3 square 60 vol 0.2", "0.3 sine 1000",
		"0.02 whitenoise pad 0 0.13 repeat 20", // typing
		"3 pinknoise tremolo 3 90",             // rustling
	} {
		noise := synth(t, effects)
		if speechIn(noise) != nil || speechIn(padded(noise)) != nil || phrasesIn(padded(noise)) > 0 {
			t.Errorf("%s was taken for speech", effects)
		}
	}
	if speechIn(nil) != nil {
		t.Error("nothing was taken for speech")
	}
}

func TestSpeechIsHeard(t *testing.T) {
	backgrounds := map[string][]byte{
		"silence": microphone.Silence(6 * time.Second),
		"hiss":    synth(t, "6 whitenoise vol 0.05"),
		"a fan":   synth(t, "6 brownnoise vol 0.1"),
		"hum":     synth(t, "6 sine 50 vol 0.05 dcshift 0.1"),
	}
	for _, voice := range []string{"en-us", "en-gb+f3", "de+m1"} {
		for _, text := range []string{"yes", "undo", "show the disk space"} {
			speech := microphone.Speech(t, voice, text)
			for name, background := range backgrounds {
				if pcm := mix(background, padded(speech)); speechIn(pcm) == nil || phrasesIn(pcm) != 1 {
					t.Errorf("%q in %s over %s: %d phrases", text, voice, name, phrasesIn(pcm))
				}
			}
			if speechIn(microphone.Sox(t, speech, microphone.Raw+" - "+microphone.Raw+" - gain -25")) == nil {
				t.Errorf("%q in %s was missed when spoken softly", text, voice)
			}
		}
	}
}

func TestEndlessTalkIsNotAPhrase(t *testing.T) {
	speech := microphone.Speech(t, "en-us", "and then we went on to the next thing")
	if got := phrasesIn(slices.Concat(padded(bytes.Repeat(speech, 20)), padded(speech))); got != 1 {
		t.Errorf("got %d phrases, want only the short one", got)
	}
}
