// Package microphone gives tests an ALSA microphone that plays a file, and
// synthetic speech to put in it. Real recorders open it as they would a sound card.
package microphone

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// Raw is the sample format of everything here, in sox's words.
const Raw = "-t raw -r 16000 -c 1 -b 16 -e signed-integer -L"

// Need skips the test unless it runs on Linux with the programs installed. In CI
// a missing program is a failure.
func Need(tb testing.TB, programs ...string) {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skip("needs ALSA")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
			tb.Fatal(err)
		} else if err != nil {
			tb.Skip(err)
		}
	}
}

// Speech is text spoken by espeak-ng in a voice such as "en-us".
func Speech(tb testing.TB, voice, text string) []byte {
	tb.Helper()
	Need(tb, "espeak-ng")
	wav := output(tb, []byte(text), "espeak-ng", "--stdin", "--stdout", "-v", voice, "-s", "150")
	return Sox(tb, wav, "-t wav - "+Raw+" - gain -3")
}

// Sox runs sox on input, repeatably and without dither.
func Sox(tb testing.TB, input []byte, arguments string) []byte {
	tb.Helper()
	Need(tb, "sox")
	return output(tb, input, "sox", strings.Fields("-R -D "+arguments)...)
}

// Silence is perfect silence.
func Silence(length time.Duration) []byte { return make([]byte, 32*length.Milliseconds()) }

// Plug returns the variables that make sound the default input and the device
// "desk". The file is read as fast as the recorder can, and silence follows it
// for ever. What is played goes nowhere.
func Plug(tb testing.TB, sound ...[]byte) (variables []string) {
	tb.Helper()
	Need(tb)
	input := filepath.Join(tb.TempDir(), "input.raw")
	// ALSA repeats its last buffer once the file has ended.
	write(tb, input, append(bytes.Join(sound, nil), Silence(3*time.Second)...))
	return variablesForInput(tb, input)
}

func variablesForInput(tb testing.TB, input string) []string {
	config := filepath.Join(filepath.Dir(input), "alsa.conf")
	write(tb, config, fmt.Appendf(nil, `
pcm.file { type file; slave.pcm { type null }; file "/dev/null"; format raw; infile %q }
pcm.desk { type plug; slave { pcm file; format S16_LE; rate 16000; channels 1 } }
pcm.default "desk"
`, input))
	return variablesFor(config)
}

// Unplug returns the variables of a machine with no sound card.
func Unplug(tb testing.TB) (variables []string) {
	tb.Helper()
	Need(tb)
	config := filepath.Join(tb.TempDir(), "alsa.conf")
	write(tb, config, []byte("pcm { }\n"))
	return variablesFor(config)
}

// variablesFor also keeps recorders away from the sound servers of whoever runs the tests.
func variablesFor(config string) []string {
	return []string{"ALSA_CONFIG_PATH=" + config, "AUDIODRIVER=alsa", "JACK_NO_START_SERVER=1",
		"JACK_DEFAULT_SERVER=nlsh-test", "PULSE_SERVER=unix:" + filepath.Join(filepath.Dir(config), "none")}
}

// BuildRecorder builds nlsh-rec and returns its folder.
func BuildRecorder(tb testing.TB) (folder string) {
	tb.Helper()
	Need(tb, "pkg-config", "cc")
	if exec.Command("pkg-config", "--exists", "portaudio-2.0").Run() != nil && os.Getenv("CI") == "" {
		tb.Skip("needs PortAudio's headers")
	}
	folder = tb.TempDir()
	output(tb, nil, "env", "CGO_ENABLED=1", "go", "build", "-tags", "portaudio", "-o", folder, "github.com/nlsh-project/nlsh/cmd/nlsh-rec")
	return folder
}

func write(tb testing.TB, path string, data []byte) {
	tb.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		tb.Fatal(err)
	}
}

func output(tb testing.TB, input []byte, program string, arguments ...string) []byte {
	tb.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, arguments...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return out
}
