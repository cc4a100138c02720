package nlsh_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
)

// lastLine waits until the screen ends in a line.
func (u *user) lastLine(want string) {
	u.t.Helper()
	u.WaitFor("the last line to be "+want, func(screen string) bool {
		return strings.HasSuffix("\n"+strings.TrimRight(screen, " \n"), "\n"+want)
	})
}

func TestPromptTemplate(t *testing.T) {
	t.Parallel()
	u := launch(t, setting{
		config: `editor: {prompt: "{agent:}{model} {dir}{ (branch)}{ [status]}{host} {colour}> "}`,
		files: map[string]string{
			"repo/.git/HEAD":                "ref: refs/heads/fix/\x1b[2Jit\n",
			"repo/.git/worktrees/tree/HEAD": "0123456789abcdef\n",
			"repo/sub/keep":                 "",
			"tree/.git":                     "gitdir: ../repo/.git/worktrees/tree\n",
		},
	})
	u.Expect(`editor.prompt: unknown field "colour"`)
	u.lastLine("fake-model ~ {colour}>")
	u.Line("cd repo/sub; false")
	u.lastLine(`fake-model ~/repo/sub (fix/\x1b[2Jit) [1] {colour}>`)
	u.Line("cd ~/tree")
	u.lastLine("fake-model ~/tree (0123456) {colour}>")
	u.Line("/agent triage")
	u.lastLine("triage:fake-model ~/tree (0123456) {colour}>")
}

func TestTheShellsOwnPrompt(t *testing.T) {
	eachShell(t, func(t *testing.T, shell string) {
		u := launch(t, setting{shell: shell, config: "editor: {prompt: shell}", files: map[string]string{
			".bashrc":  `PS1='\[\e[1m\]own $? \W\[\e[m\]> '`,
			".zshrc":   `precmd() { PS1="%Bown $? %1~%b> " }`,
			"sub/keep": "",
		}})
		u.lastLine("own 0 ~>")
		u.Line("cd sub; false")
		u.lastLine("own 1 sub>")
	})
}

func TestHistoryImportIsOfferedOnce(t *testing.T) {
	t.Parallel()
	const offer = "type: history import"
	u := sitDown(t, setting{files: map[string]string{".bash_history": "echo from-$((6 * 7))\nDB_PASSWORD=hunter2hunter2 touch made\n"}})
	u.Wait(offer)
	u.run("history import", "Imported 2 new lines")
	u.Press("Up", "Up", "Enter")
	u.Expect("stands for a secret that was not saved")
	u.prompt()
	u.wantFile("made", false)
	u.Type("echo fr")
	u.Press("Right", "Enter") // takes the suggestion
	u.Expect("from-42")

	u.open(setting{})
	u.prompt()
	u.run("echo $((6 * 8))", "48")
	u.wantUnseen(offer)
}

func TestLongRequestsAtThePrompt(t *testing.T) {
	t.Parallel()
	u := sitDown(t, setting{}, fakemodel.Text("One."), fakemodel.Text("Two."), fakemodel.Text("Three."))
	u.run("please tell me about \\\rtwo lines", "One.")
	u.wantSent("please tell me about\ntwo lines", true)
	u.run("?explain this\x1b\r```\rtouch made\r```", "Two.")
	u.wantSent("explain this\n```\ntouch made\n```", true)

	u.run("/multiline", "an empty line sends it")
	u.run("echo $((6 * 7))", "42")
	u.run("please read this for me\rtouch made\r", "Three.")
	u.wantSent("please read this for me\ntouch made", true)
	u.wantFile("made", false)
}

func TestModelCompletesFromTheService(t *testing.T) {
	t.Parallel()
	u := sitDown(t, setting{}, fakemodel.Text("Hello."))
	u.Type("/model fake-model-l\t")
	u.Expect("/model fake-model-large")
	u.run("", "Model: fake-model-large")
	u.run("?hello", "Hello.")
	if got := u.model.Chats()[0].Model; got != "fake-model-large" {
		t.Errorf("the request went to %s", got)
	}
}

func TestCopyAtTheQuestion(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	for _, name := range []string{"xclip", "pbcopy"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\ncat >\"$HOME/board\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	u := sitDown(t, setting{env: []string{"DISPLAY=test", "PATH=" + bin + ":" + os.Getenv("PATH")}}, proposes("touch made"))
	u.enter("please make a file for me", "c copy", execute)
	u.enter("c", "Copied.", execute)
	if board, err := os.ReadFile(filepath.Join(u.home, "board")); string(board) != "touch made" {
		t.Errorf("the clipboard holds %q, %v", board, err)
	}
	u.wantFile("made", false)
}

// The REPL's shell reads the same rc file, where a function named fix would hide the builtin.
func TestInitLeavesTheREPLAlone(t *testing.T) {
	eachShell(t, func(t *testing.T, shell string) {
		u := sitDown(t, setting{shell: shell, files: ownShellFiles()}, proposes("touch mended"))
		u.run("sh -c 'exit 3'", "Type fix")
		u.enter("fix", runFixed)
	})
}
