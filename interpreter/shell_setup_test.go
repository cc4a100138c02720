package interpreter

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nlsh-project/nlsh/internal/testrig/poll"
)

func (r *shellRig) typed(text string) Result {
	r.tb.Helper()
	return r.do(Command{Text: text, Typed: true})
}

func TestRCFileCanAskAQuestion(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startTerminal(t, program, "printf 'Update? '; read answer; typeset -a list; list=(a b)")
		r.see("Update? ")
		select {
		case <-r.Ready():
			t.Fatal("ready before the rc file ended")
		default:
		}
		if home, _ := r.Scope().Var("HOME"); home != r.home || r.Scope().Dir() != r.home {
			t.Errorf("before the rc file ends, HOME is %q and the folder %q", home, r.Scope().Dir())
		}
		r.SendKeys([]byte("no\rtouch ran\r"))
		r.expect(`echo $answer "${list[@]}"; ls`, "no a b\n")
		if got := string(r.TypeAhead()); got != "touch ran\r" {
			t.Errorf("the type-ahead is %q", got)
		}
	})
}

func TestBrokenRCFileIsLeftOut(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		exits := startTerminal(t, program, "exit 3")
		exits.expect("echo fine", "fine\n")
		exits.see("did not get through its rc file")

		hangs := startTerminal(t, program, sleeper)
		hangs.see("go!")
		hangs.Restart()
		hangs.expect("echo fine", "fine\n")

		for _, rc := range []string{"echo 'open", "return", "set -eu", "echo ${nothing?}; echo $((1/0))", "set -o vi", "alias builtin=: eval=: read=: printf=: local=:"} {
			startTerminal(t, program, rc).expect("echo fine", "fine\n")
		}
	})
}

func TestCtrlCDuringTheRCFile(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startTerminal(t, program, "early=yes; "+sleeper+"\n")
		r.see("go!")
		r.SendKeys([]byte("\x03"))
		r.expect("echo $early", "yes\n")
	})
}

func TestCtrlCAsTheShellStarts(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startTerminal(t, program, "")
		end := time.Now().Add(poll.Deadline())
		for tick := time.Tick(time.Millisecond); !r.latest().State().Began && time.Now().Before(end); <-tick {
			r.SendKeys([]byte("\x03"))
		}
		r.expect("echo fine", "fine\n")
		if screen := r.stdout.String(); strings.Contains(screen, "rc file") {
			t.Errorf("the shell died: %q", screen)
		}
	})
}

func TestUnusableShells(t *testing.T) {
	t.Parallel()
	for options, want := range map[*Options]string{
		{Program: "fish"}:          "choose bash or zsh",
		{Program: "/nowhere/bash"}: "cannot start /nowhere/bash",
		{Dir: "/nowhere"}:          "no such folder",
	} {
		if _, err := Start(*options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", *options, err, want)
		}
	}
	// Stand-ins: one does what the version check does in bash 3.2, and one just fails.
	home, _ := newShellHome(t, map[string]string{
		"old/bash":  "#!/bin/sh\nprintf '\\033]7777;%s;Mold;3.2.57\\a' \"$_NLSH_NONCE\"",
		"dead/bash": "#!/bin/sh\nexit 9",
	})
	for program, want := range map[string]string{"old/bash": "NLSH_SHELL=zsh", "dead/bash": "status 9"} {
		r := startTerminal(t, filepath.Join(home, program), "")
		<-r.Ready()
		if _, err := r.Run(t.Context(), Command{Text: "true"}); err == nil || !strings.Contains(err.Error(), want) || r.Err() == nil {
			t.Errorf("%s gave %v, want %q", program, err, want)
		}
	}
}

func TestPromptHooksStillRun(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		r := startRig(t, Options{Program: program, Interactive: true}, map[string]string{
			".bashrc": `note() { local s=$?; [ -t 0 ] && echo "$s" >>~/log; PS1="[$s]"; }; export PROMPT_COMMAND="note${PROMPT_COMMAND:+;$PROMPT_COMMAND}"`,
			".zshrc":  `precmd() { local s=$?; [ -t 0 ] && echo "$s" >>~/log; PS1="[$s]"; }`,
		})
		r.run("rm log; (exit 3)")
		wait := r.underWay(t.Context(), sleeper)
		r.SendKeys([]byte("\x03"))
		wait()
		r.expect("cat log; (exit 5)", "3\n130\n")
		if prompt, err := r.Prompt(t.Context()); prompt != "[5]" || err != nil {
			t.Errorf("the prompt is %q, %v", prompt, err)
		}
		r.expect(`echo "$PS1" ${PROMPT_COMMAND-note}`, "[5] note\n")
		r.expect(". ~/."+map[bool]string{true: "zshrc", false: "bashrc"}[isZsh(program)], "")
		r.expect("set -o vi; echo a\necho b", "a\nb\n")
		r.run("unset PROMPT_COMMAND; unset -f precmd; precmd_functions=(); PS1=plain")
		r.expect("echo fine", "fine\n")
		if strings.Contains(r.stdout.String(), "[130]") {
			t.Errorf("the shell's own prompt was shown: %q", r.screenEnd())
		}
	})
}

func TestZshKeepsItsFilesAndHooks(t *testing.T) {
	t.Parallel()
	temporary := t.TempDir()
	r := startRig(t, Options{Program: "zsh", Interactive: true, Env: []string{"TMPDIR=" + temporary}}, map[string]string{
		".zshenv": "order=env; ZDOTDIR=~/conf",
		"conf/.zshrc": `order+=,rc
zle-line-init() { ((++inits)) }; zle -N zle-line-init
zshaddhistory() { added=$1 }
preexec() { began=$1 }
precmd_functions=()
setopt ksh_arrays sh_word_split no_unset rc_quotes hist_verify`,
	})
	r.expect("echo $order ${ZDOTDIR#$HOME} $inits", "env,rc /conf 1\n")
	r.expect(`echo $inits; [[ $added == echo* && $began == echo* ]]`, "2\n")
	r.expect("echo $?; zle -D zle-line-init", "0\n")
	r.expect("autoload add-zle-hook-widget; late() { ran=yes }; add-zle-hook-widget line-init late", "")
	r.expect("echo $((inits > 4)) $ran", "1 yes\n")
	if got := r.typed("echo !$"); !strings.HasSuffix(got.Output, "\nyes\n") {
		t.Errorf("with hist_verify, got %+v", got)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("start-up left %v behind", left)
	}
}

func TestHistoryReferences(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		const saved = "echo from before\n"
		files := rcFiles(`HISTFILE=~/history HISTSIZE=100 SAVEHIST=100
if [ -n "$ZSH_NAME" ]; then setopt share_history; else PROMPT_COMMAND='history -a; history -c; history -r'; fi`)
		files["history"] = saved
		r := startRig(t, Options{Program: program, Interactive: true}, files)
		for _, step := range []struct{ typed, ran, printed string }{
			{"echo one two", "echo one two", "one two"},
			{"echo !$", "echo two", "two"},
			{"!! three", "echo two three", "two three"},
			{"^three^four", "echo two four", "two four"},
			{"echo '!!' a!=", "echo '!!' a!=", "!! a!="},
			{"! false && echo not", "! false && echo not", "not"},
			{"cat <<'EOF'\na!b\nEOF", "cat <<'EOF'\na!b\nEOF", "a!b"},
		} {
			if got := r.typed(step.typed); got.Text != step.ran || !strings.HasSuffix(got.Output, step.printed+"\n") {
				t.Errorf("%q gave %+v", step.typed, got)
			}
		}
		r.expect(`echo "!!" !$ # a model's comment`, "!! !$\n")
		if got := r.typed("touch ran !nothing"); got.Status == 0 || !strings.Contains(got.Output, "event not found") {
			t.Errorf("an unknown event gave %+v", got)
		}
		r.run(". ~/.bashrc")
		r.typed("echo x >>count")
		r.typed("!!:p")
		r.expect("cat count", "x\n")
		r.do(Command{Text: "echo hush-hush", Typed: true, Private: true})
		r.run(":")
		r.expect("fc -l -2 | grep -c 'hush-[h]'", "0\n")
		r.run("exit")
		r.Close()
		if got, _ := os.ReadFile(r.home + "/history"); string(got) != saved || r.exists(".history") || r.exists("ran") {
			t.Errorf("the history file holds %q", got)
		}
	})
}

func TestNoPagerLastsOneCommand(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		const show = `sh -c 'echo "$PAGER,${GIT_PAGER-unset},${MANPAGER-unset}"'`
		r := startRig(t, Options{Program: program, Interactive: true, Env: []string{"PAGER=less"}}, map[string]string{"sub/show": show})
		r.run("MANPAGER=most")
		if got := r.do(Command{Text: "cd sub; export made=1; sh show", NoPager: true}).Output; got != "cat,cat,cat\n" {
			t.Errorf("the command saw %q", got)
		}
		r.expect("sh show; echo $made $MANPAGER", "less,unset,unset\n1 most\n")
		r.do(Command{Text: "export GIT_PAGER=cat", NoPager: true})
		r.expect("sh show", "less,cat,unset\n")
	})
}

func TestExecComesBack(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		files := rcFiles("alias reload='exec $SHELL'; export reads=$((reads+1))")
		files[".bash_profile"] = ". ~/.bashrc; login=yes"
		r := startRig(t, Options{Program: program, Interactive: true, Env: []string{"SHELL=" + program}}, files)
		for i, text := range []string{"exec $SHELL", "reload", "exec zsh", `cd / && exec "bash" -l`} {
			r.run("lost=1")
			if got := r.typed(text); got.Restarted || got.Status != 0 {
				t.Fatalf("%q gave %+v", text, got)
			}
			r.expect("echo $reads$lost", string(rune('2'+i))+"\n")
			if text == "exec zsh" && r.Scope().Dialect() != "zsh" {
				t.Error("the dialect did not follow exec")
			}
		}
		r.expect("echo $PWD $login; env | grep -ci ^_nlsh", "/ yes\n0\n")
		r.expect("(exec echo in a subshell)", "in a subshell\n")
		r.expect("exec 7>/dev/null; echo >&7", "")
	})
}

func TestRealSetUps(t *testing.T) {
	eachShell(t, func(t *testing.T, program string) {
		name := filepath.Base(program)
		start := func(t *testing.T, tool, rc string) *shellRig {
			t.Helper()
			t.Parallel()
			if _, err := exec.LookPath(tool); err != nil {
				t.Skip(err)
			}
			files := rcFiles(rc)
			files["project/.envrc"] = "export FROM_DIRENV=yes"
			return startRig(t, Options{Program: program, Interactive: true}, files)
		}
		t.Run("direnv", func(t *testing.T) {
			r := start(t, "direnv", `eval "$(direnv hook `+name+`)"`)
			for range 2 {
				r.run("direnv allow project; cd project")
				if value, _ := r.Scope().Var("FROM_DIRENV"); value != "yes" {
					t.Errorf("direnv did not load: %q", r.screenEnd())
				}
				r.run("cd; . ~/." + name + "rc")
				r.expect(`echo "($FROM_DIRENV)"`, "()\n")
			}
		})
		t.Run("starship", func(t *testing.T) {
			r := start(t, "starship", `eval "$(starship init `+name+`)"`)
			r.expect("cd project; false", "")
			prompt, err := r.Prompt(t.Context())
			if err != nil || !strings.Contains(prompt, "project") || !strings.Contains(prompt, "31m❯") || strings.ContainsAny(prompt, "\x01\x02") {
				t.Errorf("the prompt is %q, %v", prompt, err)
			}
			if screen := r.stdout.String(); screen != "" {
				t.Errorf("the screen shows %q", screen)
			}
		})
		if !isZsh(program) {
			return
		}
		t.Run("plugins", func(t *testing.T) {
			const suggestions, highlighting = "/usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh", "/usr/share/zsh-syntax-highlighting/zsh-syntax-highlighting.zsh"
			needFile(t, suggestions)
			needFile(t, highlighting)
			r := start(t, "zsh", ". "+suggestions+"; . "+highlighting)
			for _, text := range []string{"echo one two", "echo one", ". ~/.zshrc", "echo one"} {
				r.typed(text)
			}
			if screen := r.stdout.String(); screen != "one two\r\none\r\none\r\n" {
				t.Errorf("the screen shows %q", screen)
			}
		})
	})
}
