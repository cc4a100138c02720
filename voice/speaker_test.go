package voice

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/microphone"
	"github.com/nlsh-project/nlsh/internal/testrig/poll"
)

func TestSayReadsOnlyProse(t *testing.T) {
	said := filepath.Join(t.TempDir(), "said")
	install(t, "say", "cat > '"+said+"'")
	if err := (Speaker{}).Say(t.Context(), "--version is **`$(new)`**\n```sh\nrm x\n```\n[[rate 1]]"); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(said); string(got) != "--version is $(new)\n  rate 1" {
		t.Errorf("said %q", got)
	}
}

func TestSayStopsWhenAsked(t *testing.T) {
	started := filepath.Join(t.TempDir(), "started")
	install(t, "say", "touch '"+started+"'; sleep 1000")
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- Speaker{}.Say(ctx, "hello") }()
	poll.Until(t, "the voice starts", func() bool { _, err := os.Stat(started); return err == nil })
	stop()
	poll.Until(t, "the voice stops", func() bool { return len(done) > 0 })
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func TestSayPlaysAnEndpointsSpeechInPieces(t *testing.T) {
	microphone.Need(t, "aplay")
	setenv(t, microphone.Plug(t))
	var asked []string
	speaker := Speaker{Synthesize: func(_ context.Context, text string) ([]byte, error) {
		asked = append(asked, text)
		return wavFile(make([]byte, frameBytes)), nil
	}}
	text := strings.Repeat("Voilà a sentence. ", 50) + strings.Repeat("字", 700)
	if err := speaker.Say(t.Context(), text); err != nil {
		t.Fatal(err)
	}
	if strings.Join(asked, "") != text || len(asked) != 4 || !strings.HasSuffix(asked[0], "sentence. ") {
		t.Errorf("asked for %q", asked)
	}
	setenv(t, microphone.Unplug(t))
	wantError(t, speaker.Say(t.Context(), "hello"), "nothing could be played (aplay")
	t.Setenv("PATH", t.TempDir())
	wantError(t, Speaker{}.Say(t.Context(), "hello"), "install espeak-ng")
}
