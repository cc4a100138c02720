package interpreter

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/nlsh-project/nlsh/internal/testrig/poll"
	"github.com/nlsh-project/nlsh/interpreter/internal/session"
)

func TestPipesPassExactBytes(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		noise := make([]byte, 300_000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		data := string(noise) + "\r\n\x00\x1b]7777;"
		r := startRig(t, Options{Program: program, Stdin: strings.NewReader("first\n" + data)}, rcFiles("echo rc"))
		r.run("read line; printf %s $line >&2")
		r.run("cat")
		r.run("cat; printf '\\033' >&2")
		if r.stdout.String() != data || r.stderr.String() != "first\x1b" {
			t.Errorf("stdout has %d bytes of %d, and stderr is %q", len(r.stdout.String()), len(data), r.stderr.String())
		}
	})
}

func TestPipesInput(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		startRig(t, Options{Program: program}, nil).expect("cat; echo end", "end\n")

		name := filepath.Join(t.TempDir(), "input")
		if err := os.WriteFile(name, []byte("one\ntwo\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := os.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		r := startRig(t, Options{Program: program, Stdin: file}, nil)
		r.expect("[ -f /dev/stdin ] && read line && echo $line", "one\n")
		r.Close()
		if rest, err := io.ReadAll(file); string(rest) != "two\n" {
			t.Errorf("the file was left with %q, %v", rest, err)
		}
	})
}

func TestPipesErrorsReadAsInThePlainShell(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startRig(t, Options{Program: program}, nil)
		for _, text := range []string{"no-such-program", "cd /nowhere", "echo $0 a!b !!"} {
			plain := exec.Command(program, "-c", text)
			plain.Env = []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH")}
			want, _ := plain.CombinedOutput()
			if got := r.typed(text); got.Output != string(want) || got.Status != plain.ProcessState.ExitCode() {
				t.Errorf("%q gave %+v, want %q", text, got, want)
			}
		}
	})
}

func TestPipesBackgroundJobsAndClose(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startRig(t, Options{Program: program}, nil)
		r.expect("sleep 1000 & echo $! >job; echo $$ >shell; trap 'echo bye' EXIT", "")
		job, shell := r.pidIn("job"), r.pidIn("shell")
		defer syscall.Kill(job, syscall.SIGKILL) //nolint:errcheck // it may be gone
		r.Close()
		if alive(shell) || !alive(job) || r.stdout.String() != "bye\n" {
			t.Errorf("shell alive: %v, job alive: %v, output %q", alive(shell), alive(job), r.stdout.String())
		}

		busy := startRig(t, Options{Program: program}, nil)
		wait := busy.underWay(t.Context(), `sh -c 'echo $$ >pid; echo go!; exec sleep 1000'`)
		busy.Close()
		wait()
		pid := busy.pidIn("pid")
		poll.Until(t, "Close to end the command", func() bool { return !alive(pid) })
	})
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestOutputThatCannotBeWrittenStopsTheCommand(t *testing.T) {
	eachMode(t, func(t *testing.T, options Options) {
		r := startRig(t, options, nil)
		if _, err := r.Run(t.Context(), Command{Text: "yes", Stdout: brokenWriter{}}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
		r.expect("echo fine", "fine\n")
		for _, text := range []string{"echo a\x00b", strings.Repeat("x", maxCommandBytes+1)} {
			if _, err := r.Run(t.Context(), Command{Text: text}); err == nil {
				t.Errorf("%.20q was accepted", text)
			}
		}
	})
}

// The test runs itself again on a terminal, which it then types at.
func TestPipesShareTheTerminal(t *testing.T) {
	if program := os.Getenv("NLSH_TEST_ON_TERMINAL"); program != "" {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
		r := startRig(t, Options{Program: program, Stdout: os.Stdout}, nil)
		r.run("echo asking; read secret </dev/tty")
		if got := r.run(sleeper + "; touch after"); got.Status != 130 || !got.Interrupted || r.exists("after") {
			t.Errorf("Ctrl-C gave %+v", got)
		}
		r.expect("echo $secret", "hunter2\n")
		return
	}
	eachShell(t, func(t *testing.T, program string) {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestPipesShareTheTerminal$")
		cmd.Env = append(os.Environ(), "NLSH_TEST_ON_TERMINAL="+program)
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		defer terminal.Close()
		outer := &shellRig{tb: t}
		go io.Copy(&outer.stdout, terminal) //nolint:errcheck // it ends with the terminal
		for _, step := range [][2]string{{"asking", "hunter2\r"}, {"go!", "\x03"}, {"PASS", ""}} {
			outer.see(step[0])
			_, _ = terminal.WriteString(step[1])
		}
		if err := cmd.Wait(); err != nil {
			t.Error(err, outer.screenEnd())
		}
	})
}

// ssh passes on nothing but one command line and the standard streams.
func TestRelayedShell(t *testing.T) {
	eachMode(t, func(t *testing.T, options Options) {
		home, environ := newShellHome(t, rcFiles("alias hi='echo hello'"))
		relay := local(environ)
		relay.command = func(dir string, launch session.Launch) *exec.Cmd {
			line := "exec env"
			for _, word := range slices.Concat(environ, launch.Env, launch.Args) {
				line += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
			}
			cmd := exec.Command("sh", "-c", "cd "+dir+" && "+line)
			cmd.Env = environ
			return cmd
		}
		options.Dir = home
		shell, err := start(options, relay)
		if err != nil {
			t.Fatal(err)
		}
		defer shell.Close()
		r := &shellRig{Shell: shell, tb: t, home: home}
		r.run("x=1; cd /")
		r.expect("echo $x $PWD", "1 /\n")
		if _, defined := r.Scope().Alias("hi"); defined != options.Interactive {
			t.Errorf("the rc file was read: %v", defined)
		}
	})
}
