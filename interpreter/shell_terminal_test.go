package interpreter

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nlsh-project/nlsh/internal/testrig/poll"
)

func TestCtrlC(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startTerminal(t, program, "PS1=PROMPT")
		for _, text := range []string{sleeper + "; touch after", "echo go!; while :; do :; done", "echo go!; read line", "f() { " + sleeper + "; touch after; }; f"} {
			wait := r.underWay(t.Context(), text)
			r.SendKeys([]byte("\x03"))
			if got := wait(); got.Status != 130 || !got.Interrupted || got.Restarted || strings.TrimSpace(strings.ReplaceAll(got.Output, "^C", "")) != "go!" {
				t.Errorf("%q gave %+v", text, got)
			}
			if !isZsh(program) || !strings.Contains(text, "while") { // plain zsh too says 0 there
				r.expect("echo $?", "130\n")
			}
		}
		if r.exists("after") {
			t.Error("the rest of an interrupted line ran")
		}
	})
}

func TestCtrlCStorm(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		for name, rc := range map[string]string{"plain": "", "trap": "trap : INT", "hook": "precmd() { /bin/sh -c :; }; PROMPT_COMMAND=precmd"} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				r := startTerminal(t, program, rc)
				r.run("kept=yes")
				for round := range 40 {
					wait := r.begin(t.Context(), Command{Text: fmt.Sprintf("/bin/sh -c 'echo %d >>ran'; :", round)})
					for range 10 {
						time.Sleep(rand.N(600 * time.Microsecond)) // to scatter the keys, not to wait
						r.SendKeys([]byte("\x03"))
					}
					if got := wait(); got.Restarted {
						t.Fatalf("round %d ended the shell: %+v", round, got)
					}
					r.expect("echo $kept", "yes\n")
				}
				r.expect("touch ran; uniq -d ran", "")
				if screen := r.stdout.String(); strings.Contains(screen, "_nlsh") || strings.Contains(screen, "not found") || strings.Contains(screen, "7777") {
					t.Errorf("plumbing reached the screen: %q", screen)
				}
			})
		}
	})
}

func TestContextInterrupts(t *testing.T) {
	eachMode(t, func(t *testing.T, options Options) {
		for name, test := range map[string]struct {
			text    string
			restart bool
		}{
			"program":      {text: sleeper + "; touch after"},
			"loop":         {text: "echo go!; while :; do :; done; touch after"},
			"function":     {text: "f() { " + sleeper + "; touch after; }; f; touch after"},
			"deaf program": {text: `sh -c 'trap "" INT; echo go!; exec sleep 1000'`},
			"deaf to TERM": {text: `sh -c 'trap "" INT TERM; echo go!; exec sleep 1000'`},
			"deaf the lot": {text: "trap '' INT; echo go!; while :; do sleep 1; done", restart: true},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				// Like any script, bash over pipes ends when a function is interrupted.
				test.restart = test.restart || name == "function" && !options.Interactive && !isZsh(options.Program)
				r := startRig(t, options, nil)
				r.run("kept=yes; sleep 1000 & echo $! >job")
				job := r.pidIn("job")
				defer syscall.Kill(job, syscall.SIGKILL) //nolint:errcheck // it may be gone
				ctx, cancel := context.WithCancel(t.Context())
				wait := r.underWay(ctx, test.text)
				cancel()
				if got := wait(); !got.Interrupted || got.Status <= 128 || got.Restarted != test.restart || r.exists("after") {
					t.Fatalf("got %+v, and the rest ran: %v", got, r.exists("after"))
				}
				if !test.restart {
					r.expect("echo $kept", "yes\n")
					if !alive(job) {
						t.Error("an earlier background job was killed")
					}
				}
				if _, err := r.Run(ctx, Command{Text: "touch after"}); err == nil || r.exists("after") {
					t.Error("a command ran though its context had ended")
				}
			})
		}
	})
}

func TestJobs(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		var idle transcript
		r := startRig(t, Options{Program: program, Interactive: true, Idle: func(b []byte) { _, _ = idle.Write(b) }}, nil)
		wait := r.underWay(t.Context(), `sh -c 'echo go!; read x; echo "got $x"; exit 3'`)
		r.SendKeys([]byte("\x1a"))
		if got := wait(); got.Status <= 128 || got.Interrupted {
			t.Errorf("Ctrl-Z gave %+v", got)
		}
		if got := r.run("jobs").Output; !strings.HasPrefix(got, "[1]") || !strings.Contains(got, "read x") {
			t.Errorf("jobs lists %q", got)
		}
		wait = r.underWay(t.Context(), "echo go!; fg")
		r.SendKeys([]byte("this\r"))
		if got := wait(); got.Status != 3 || !strings.Contains(got.Output, "got this") {
			t.Errorf("fg gave %+v", got)
		}

		if got := r.run("mkfifo pipe; cat pipe &").Output; !strings.HasPrefix(got, "[1] ") {
			t.Errorf("starting a job printed %q", got)
		}
		if err := os.WriteFile(r.home+"/pipe", []byte("from the background\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		poll.Until(t, "idle output", func() bool { return idle.String() == "from the background\r\n" })
		r.run("wait; sleep 1000 & echo $! >job")
		job := r.pidIn("job")
		r.Close()
		poll.Until(t, "the hangup to end the job", func() bool { return !alive(job) })
	})
}

func TestTypeAheadComesBackAndNeverRuns(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startTerminal(t, program, "")
		for _, keys := range []string{"touch ran\rhalf", "half", "a\x1eb 找\r"} {
			wait := r.underWay(t.Context(), `sh -c 'echo go!; read x'`)
			r.SendKeys([]byte("answer\r" + keys))
			wait()
			r.SendKeys([]byte(" more"))
			if got := string(r.TypeAhead()); got != keys+" more" {
				t.Errorf("the type-ahead is %q, want %q", got, keys+" more")
			}
			r.expect("ls", "")
		}
		r.SendKeys([]byte("y\r"))
		wait := r.underWay(t.Context(), `echo go!; read x`)
		r.SendKeys([]byte("n\r"))
		wait()
		r.expect("echo $x", "n\n")
		if got := string(r.TypeAhead()); got != "y\r" || r.TypeAhead() != nil {
			t.Errorf("keys from before the command came back as %q", got)
		}
	})
}

func TestPasswordStaysOutOfTheCapture(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startTerminal(t, program, "")
		wait := r.underWay(t.Context(), `stty -echo; echo go!; read x; stty echo; echo ${#x}`)
		r.SendKeys([]byte("hunter2\r"))
		if got := wait().Output; got != "go!\n7\n" {
			t.Errorf("the capture is %q", got)
		}
	})
}

func TestResize(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startRig(t, Options{Program: program, Interactive: true, Columns: 100, Rows: 30}, nil)
		r.expect("stty size", "30 100\n")
		screen := r.stdout.String()
		r.Resize(120, 40)
		r.expect("echo $LINES $COLUMNS; stty size", "40 120\n40 120\n")
		if got := r.stdout.String(); got != screen+"40 120\r\n40 120\r\n" {
			t.Errorf("the screen is %q", got)
		}
		wait := r.underWay(t.Context(), `sh -c 'trap "stty size; exit" WINCH; echo go!; while :; do sleep 0.05; done'`)
		r.Resize(50, 20)
		if got := wait().Output; got != "go!\n20 50\n" {
			t.Errorf("a running program saw %q", got)
		}
	})
}

func TestFullScreenPrograms(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startRig(t, Options{Program: program, Interactive: true}, map[string]string{"text": "drawn-by-vim\n", "long": strings.Repeat("paged\n", 100)})
		wait := r.begin(t.Context(), Command{Text: "echo before; vim -u NONE -n -i NONE text; echo after"})
		r.see("drawn-by-vim")
		r.SendKeys([]byte("A edited\x1b:wq\r"))
		if got := wait(); got.Output != "before\nafter\n" || got.Unfinished {
			t.Errorf("vim gave %+v", got)
		}
		r.expect("cat text", "drawn-by-vim edited\n")

		wait = r.begin(t.Context(), Command{Text: "less long"})
		r.see("paged")
		r.SendKeys([]byte("q"))
		if got := wait(); got.Output != "" || got.Status != 0 {
			t.Errorf("less gave %+v", got)
		}
	})
}

func TestRestartEndsAStuckShell(t *testing.T) {
	eachMode(t, func(t *testing.T, options Options) {
		r := startRig(t, options, map[string]string{"sub/file": ""})
		r.run("cd sub")
		wait := r.underWay(t.Context(), `trap '' INT HUP TERM; sh -c 'echo $$ >~/pid; echo go!; exec sleep 1000'; touch ~/after`)
		r.Restart()
		if got := wait(); !got.Restarted || r.exists("after") {
			t.Errorf("got %+v", got)
		}
		pid := r.pidIn("pid")
		poll.Until(t, "the command to end", func() bool { return !alive(pid) })
		r.expect("ls; echo $$ >~/shell", "file\n")

		if err := syscall.Kill(r.pidIn("shell"), syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		poll.Until(t, "the shell to end", func() bool { return r.latest().State().Ended })
		if got := r.run("ls"); !got.Restarted || got.Output != "file\n" {
			t.Errorf("after a death between commands, got %+v", got)
		}
		r.Close()
		if _, err := r.Run(t.Context(), Command{Text: "ls"}); err == nil {
			t.Error("a closed shell ran a command")
		}
	})
}

func TestIdleShellSleeps(t *testing.T) {
	needFile(t, "/proc/self/status")
	eachShell(t, func(t *testing.T, program string) {
		r := startTerminal(t, program, "")
		r.run("echo $$ >pid")
		wakeUps := func() string {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.pidIn("pid")))
			_, counts, _ := strings.Cut(string(status), "voluntary_ctxt_switches")
			return counts
		}
		last, since := "", time.Now()
		poll.Until(t, "the shell to stay asleep for several of the gate's repeats", func() bool {
			if now := wakeUps(); now != last {
				last, since = now, time.Now()
			}
			return time.Since(since) > 700*time.Millisecond
		})
		for range 5 {
			_ = syscall.Kill(r.pidIn("pid"), syscall.SIGINT)
			r.expect("echo $((6*7))", "42\n")
		}
	})
}
