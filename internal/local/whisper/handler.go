package whisper

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// uploadLimit leaves room for a form around OpenAI's 25 MB of audio.
const uploadLimit = 32 << 20

// A Speech is a recording to transcribe.
type Speech struct {
	Audio    []byte
	Language string // English if empty, because detecting it takes longer than transcribing
	Prompt   string
}

// An Engine is the program whisper-cli and a model for it.
type Engine struct{ Program, Model string }

// Transcribe runs the program once. The audio goes through a pipe, never a file.
func (e Engine) Transcribe(ctx context.Context, s Speech) (string, error) {
	cmd := exec.CommandContext(ctx, e.Program,
		"--model", e.Model, "--language", cmp.Or(s.Language, "en"), "--prompt", s.Prompt,
		"--audio-ctx", strconv.Itoa(window(s.Audio)), "--beam-size", "1", "--best-of", "1",
		"--no-timestamps", "--no-prints", "--output-txt", "--file", "-")
	var complaints bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(s.Audio), &complaints
	text, err := cmd.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	// Unreadable audio and an unknown language are reported with a status of zero.
	for line := range strings.Lines(complaints.String()) {
		if reason, failed := strings.CutPrefix(line, "error: "); failed {
			return "", fmt.Errorf("whisper-cli: %s", strings.TrimSpace(reason))
		}
	}
	if err != nil {
		return "", fmt.Errorf("whisper-cli: %w", err)
	}
	return spoken(string(text)), nil
}

// window is how many of the encoder's frames a WAV recording needs, or zero for
// all. Whisper otherwise pads a short request to 30 seconds, and encoding that
// silence is most of its work.
func window(wav []byte) int {
	const (
		perSecond, margin, whole = 50, 150, 1500
		formatAt, byteRateAt     = 8, 28
	)
	if len(wav) < byteRateAt+4 || !bytes.HasPrefix(wav[formatAt:], []byte("WAVEfmt ")) {
		return 0
	}
	byteRate := int(binary.LittleEndian.Uint32(wav[byteRateAt:]))
	if frames := len(wav)*perSecond/max(byteRate, 1) + margin; frames < whole {
		return frames
	}
	return 0
}

// spoken joins the lines of a transcript, without notes such as [BLANK_AUDIO].
func spoken(transcript string) string {
	notes := regexp.MustCompile(`\[[^\]]*\]|(?m)^\s*\([^)]*\)\s*$`)
	return strings.Join(strings.Fields(notes.ReplaceAllString(transcript, "")), " ")
}

// Handler answers OpenAI's transcription request. find is given its model field.
func Handler(find func(model string) (Engine, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		type failure struct {
			Message string `json:"message"`
		}
		var reply struct {
			Text  string   `json:"text"`
			Error *failure `json:"error,omitempty"`
		}
		req.Body = http.MaxBytesReader(w, req.Body, uploadLimit)
		text, err := answer(req, find)
		w.Header().Set("Content-Type", "application/json")
		if reply.Text = text; err != nil {
			reply.Error = &failure{err.Error()}
			w.WriteHeader(http.StatusUnprocessableEntity) // a 5xx would be retried, to the same end
		}
		_ = json.NewEncoder(w).Encode(reply) // the client has gone
	})
}

func answer(req *http.Request, find func(model string) (Engine, error)) (string, error) {
	if err := req.ParseMultipartForm(uploadLimit); err != nil { // all in memory
		return "", err
	}
	file, _, err := req.FormFile("file")
	if err != nil {
		return "", errors.New("the request holds no audio")
	}
	defer file.Close()
	audio, err := io.ReadAll(file)
	if err != nil {
		return "", err
	}
	engine, err := find(req.FormValue("model"))
	if err != nil {
		return "", err
	}
	return engine.Transcribe(req.Context(), Speech{Audio: audio, Language: req.FormValue("language"), Prompt: req.FormValue("prompt")})
}
