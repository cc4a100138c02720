package interpreter

import (
	"bytes"
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/poll"
)

func init() {
	// Tests started in the background inherit an ignored SIGINT, and would hand
	// it down to every shell.
	if signal.Ignored(syscall.SIGINT) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
	}
}

// shellPrograms is bash and zsh, and any more that NLSH_TEST_SHELLS lists, such
// as older versions.
func shellPrograms() []string {
	return append([]string{"bash", "zsh"}, filepath.SplitList(os.Getenv("NLSH_TEST_SHELLS"))...)
}

func eachShell(t *testing.T, test func(t *testing.T, program string)) {
	t.Helper()
	t.Parallel()
	for _, program := range shellPrograms() {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			test(t, program)
		})
	}
}

func eachMode(t *testing.T, test func(t *testing.T, options Options)) {
	t.Helper()
	eachShell(t, func(t *testing.T, program string) {
		for name, interactive := range map[string]bool{"terminal": true, "pipes": false} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, Options{Program: program, Interactive: interactive})
			})
		}
	})
}

func isZsh(program string) bool { return strings.HasSuffix(program, "zsh") }

// transcript is a buffer that can be read while a shell writes to it.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *transcript) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *transcript) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// shellRig is a Shell with a home of its own.
type shellRig struct {
	*Shell
	tb             testing.TB
	home           string
	stdout, stderr transcript
}

func newShellHome(tb testing.TB, files map[string]string) (home string, environ []string) {
	tb.Helper()
	home, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	for name, text := range files {
		name = filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o700); err != nil {
			tb.Fatal(err)
		}
	}
	return home, []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "LANG=C.UTF-8", "skip_global_compinit=1",
	}
}

func rcFiles(text string) map[string]string {
	return map[string]string{".bashrc": text, ".zshrc": text}
}

func startRig(tb testing.TB, options Options, files map[string]string) *shellRig {
	tb.Helper()
	home, environ := newShellHome(tb, files)
	r := &shellRig{tb: tb, home: home}
	options.Dir, options.Env = home, append(environ, options.Env...)
	options.Stdout, options.Stderr = orElse(options.Stdout, &r.stdout), &r.stderr
	var err error
	if r.Shell, err = Start(options); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { r.Close() })
	return r
}

func startTerminal(tb testing.TB, program, rc string) *shellRig {
	tb.Helper()
	return startRig(tb, Options{Program: program, Interactive: true}, rcFiles(rc))
}

// begin starts a command, and returns a function that waits for its end.
func (r *shellRig) begin(ctx context.Context, command Command) (wait func() Result) {
	var result Result
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = r.Run(ctx, command)
	}()
	return func() Result {
		r.tb.Helper()
		limit, cancel := context.WithTimeout(context.Background(), poll.Deadline())
		defer cancel()
		select {
		case <-done:
		case <-limit.Done():
			r.tb.Fatalf("%.200q did not end; the screen ends %q", command.Text, r.screenEnd())
		}
		if err != nil {
			r.tb.Fatalf("%.200q: %v; the screen ends %q", command.Text, err, r.screenEnd())
		}
		return result
	}
}

// underWay starts a command, and waits until it has printed "go!".
func (r *shellRig) underWay(ctx context.Context, text string) (wait func() Result) {
	r.tb.Helper()
	before := strings.Count(r.stdout.String(), "go!")
	wait = r.begin(ctx, Command{Text: text})
	poll.Until(r.tb, text+" to start", func() bool { return strings.Count(r.stdout.String(), "go!") > before })
	return wait
}

func (r *shellRig) screenEnd() string {
	text := r.stdout.String() + r.stderr.String()
	return text[max(len(text)-600, 0):]
}

func (r *shellRig) do(command Command) Result {
	r.tb.Helper()
	return r.begin(r.tb.Context(), command)()
}

func (r *shellRig) run(text string) Result {
	r.tb.Helper()
	return r.do(Command{Text: text})
}

// expect runs a command that must print want and leave the shell alive.
func (r *shellRig) expect(text, want string) {
	r.tb.Helper()
	if got := r.run(text); got.Output != want || got.Restarted {
		r.tb.Errorf("%.200q gave %+v, want the output %q", text, got, want)
	}
}

func (r *shellRig) see(text string) {
	r.tb.Helper()
	if !poll.Reached(func() bool { return strings.Contains(r.stdout.String(), text) }) {
		r.tb.Fatalf("never saw %q; the screen ends %q", text, r.screenEnd())
	}
}

func (r *shellRig) exists(name string) bool {
	_, err := os.Stat(filepath.Join(r.home, name))
	return err == nil
}

// sleeper says "go!" from a program that is already the foreground job.
const sleeper = `sh -c 'echo go!; exec sleep 1000'`
