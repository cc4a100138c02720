package interpreter

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/poll"
)

// offered writes each candidate as the line it would leave, then its description.
func (r *shellRig) offered(line string) []string {
	r.tb.Helper()
	completions, err := r.Complete(r.tb.Context(), line+" later", len(line))
	if err != nil {
		r.tb.Fatalf("completing %q: %v", line, err)
	}
	var lines []string
	for _, candidate := range completions.Candidates {
		text := line[:completions.Start] + candidate.Value
		if !candidate.NoSpace {
			text += " "
		}
		if candidate.Description != "" {
			text += "# " + candidate.Description
		}
		lines = append(lines, text)
	}
	return lines
}

func (r *shellRig) expectOffers(want map[string][]string) {
	r.tb.Helper()
	for line, lines := range want {
		if got := r.offered(line); !slices.Equal(got, lines) {
			r.tb.Errorf("%q offers %q, want %q", line, got, lines)
		}
	}
}

func withFiles(files map[string]string) map[string]string {
	for _, name := range []string{"my file.txt", "my dir/it's", "notes.md", "bin/tool-one"} {
		files[name] = ""
	}
	return files
}

var fileOffers = map[string][]string{
	"cat no":            {"cat notes.md "},
	"cat my":            {`cat my\ dir/`, `cat my\ file.txt `},
	`cat my\ f`:         {`cat my\ file.txt `},
	`cat "my f`:         {`cat my\ file.txt `},
	`cat 'my dir'/i`:    {`cat my\ dir/it\'s `},
	"cat ~/no":          {"cat ~/notes.md "},
	"cat ~/my\\ d":      {`cat ~/my\ dir/`},
	"cat $HOME/no":      {"cat $HOME/notes.md "},
	"cd my":             {`cd my\ dir/`},
	"true && cat <no":   {"true && cat <notes.md "},
	"echo $(X=1 cat no": {"echo $(X=1 cat notes.md "},
	"cat nothing-here":  nil,
}

func TestCompleteWithoutACompletionSystem(t *testing.T) {
	eachMode(t, func(t *testing.T, options Options) {
		r := startRig(t, options, withFiles(map[string]string{}))
		r.run("PATH=$PWD/bin:$PATH; alias tool-two=ls; tool-three() { :; }; my_variable=1")
		r.expectOffers(fileOffers)
		r.expectOffers(map[string][]string{
			"ls | tool-":    {"ls | tool-one ", "ls | tool-three # function", "ls | tool-two # alias"},
			"unalia":        {"unalias "},
			"./bin/t":       {"./bin/tool-one "},
			"echo $my_v":    {"echo $my_variable"},
			"echo a${my_v":  {"echo a${my_variable}"},
			"prog --out=no": {"prog --out=notes.md "},
		})
		if _, err := r.Complete(t.Context(), "ls", 3); err == nil {
			t.Error("a cursor outside the line was accepted")
		}
	})
}

var completionRC = map[string]string{
	".bashrc": `. /usr/share/bash-completion/bash_completion
_fruit() { COMPREPLY=('apple   (a red one)' 'apricot  (an orange one)'); }
complete -F _fruit fruit
_slow() { sh -c 'echo $$ >pid; exec sleep 1000'; }
complete -F _slow slow`,
	".zshrc": `autoload compinit; compinit -u -D
_fruit() { local -a all=('apple:a red one' 'apricot:an orange one' 'pear:no'); _describe fruit all; }
compdef _fruit fruit
_slow() { sh -c 'echo $$ >pid; exec sleep 1000'; }
compdef _slow slow`,
}

func needFile(t *testing.T, name string) {
	t.Helper()
	if _, err := os.Stat(name); err != nil {
		t.Skip(err)
	}
}

func TestCompleteBorrowsFromTheShell(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		if !isZsh(program) {
			needFile(t, "/usr/share/bash-completion/bash_completion")
		}
		r := startRig(t, Options{Program: program, Interactive: true}, withFiles(maps.Clone(completionRC)))
		r.run("git init -q && git -c user.name=a -c user.email=a@b commit -qm a --allow-empty && git branch topic-x; (exit 4)")
		screen := r.stdout.String()
		r.expectOffers(fileOffers)
		r.expectOffers(map[string][]string{"fruit ap": {"fruit apple # a red one", "fruit apricot # an orange one"}})
		for line, want := range map[string]string{
			"git checko":            "git checkout ",
			"git checkout topic-":   "git checkout topic-x ",
			"ls --almost":           "ls --almost-all ",
			"git log --pretty=onel": "git log --pretty=oneline ",
		} {
			if got := r.offered(line); len(got) == 0 || !strings.HasPrefix(got[0], want) {
				t.Errorf("%q offers %q, want %q", line, got, want)
			}
		}

		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := r.Complete(ctx, "slow ", 5)
			failed <- err
		}()
		pid := r.pidIn("pid")
		if _, defined := r.Scope().Function("_slow"); !defined {
			t.Error("the shell does not answer while a completer runs")
		}
		cancel()
		if err := <-failed; !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled completion gave %v", err)
		}
		poll.Until(t, "the completer to end", func() bool { return !alive(pid) })

		if now := r.stdout.String(); now != screen {
			t.Errorf("completing printed %q", now[len(screen):])
		}
		r.expect("echo $?; jobs", "4\n")
	})
}

// pidIn waits for a file to hold a process's number.
func (r *shellRig) pidIn(name string) (pid int) {
	r.tb.Helper()
	poll.Until(r.tb, name, func() bool {
		text, _ := os.ReadFile(filepath.Join(r.home, name))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}

// alive does not count a zombie, which a container's init may never reap.
func alive(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}
