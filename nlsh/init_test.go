package nlsh_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
)

// ownShellFiles are rc files as the manual has them, with an alias and a function.
func ownShellFiles() map[string]string {
	posix := func(shell string) string {
		return "PS1='own> '\nalias tidy='rm -r'\nsweep() { rm -r \"$@\"; }\n" +
			`eval "$(nlsh init ` + shell + `)"; eval "$(nlsh completion ` + shell + `)"`
	}
	return map[string]string{
		".bashrc": posix("bash"),
		".zshenv": "unsetopt global_rcs",
		".zshrc":  posix("zsh"),
		".config/fish/config.fish": "set fish_greeting; set fish_autosuggestion_enabled 0\n" +
			"function fish_prompt; echo -n 'own> '; end\nalias tidy 'rm -r'\nfunction sweep; for f in $argv; rm -r $f; end; end\n" +
			"nlsh init fish | source; nlsh completion fish | source",
		// fish would otherwise start reading every manual in the background.
		".local/share/fish/generated_completions/keep": "",
		"build/keep": "",
	}
}

// inOwnShells runs a test at the prompt of the real bash, zsh and fish.
func inOwnShells(t *testing.T, test func(u *user, shell string)) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			u := launch(t, setting{command: []string{shell, "-i"}, env: []string{"NLSH_SHELL=", "SHELL=/bin/false"}, files: ownShellFiles()})
			u.lastLine("own>")
			test(u, shell)
		})
	}
}

// pressKey types a line and the key, with the model's reply ready.
func (u *user) pressKey(line string, reply fakemodel.Reply) {
	u.t.Helper()
	u.model.Script(reply)
	u.Type(line + "\a")
}

func (u *user) clearLine() {
	u.t.Helper()
	u.Press("C-u")
	u.lastLine("own>")
}

func TestTheKeyLeavesACommandOnTheLine(t *testing.T) {
	inOwnShells(t, func(u *user, shell string) {
		const request = `--make what's "$(touch oops)" * 笔记`
		u.pressKey(request, proposes("touch 'mädé 100%'"))
		u.Expect("Risk: low")
		u.lastLine("own> touch 'mädé 100%'")
		u.wantSent("Request: "+request, true)
		u.wantSent("Shell: "+shell, true)
		u.wantFile("oops", false)
		u.wantFile("mädé 100%", false)
		u.enter(" && echo done-$PWD", "done-"+u.home)
		u.wantFile("mädé 100%", true)

		u.lastLine("own>")
		u.pressKey("do the impossible", fakemodel.Failure(http.StatusBadRequest, "no way"))
		u.Expect("no way")
		u.lastLine("own> do the impossible")
		u.pressKey("", proposes("echo \u202eevil"))
		u.Expect("hidden characters")
		u.lastLine("own> do the impossible")
	})
}

func TestTheKeyRatesWithTheShellsDefinitions(t *testing.T) {
	inOwnShells(t, func(u *user, shell string) {
		risks := [][2]string{{"tidy build", "high"}, {"sweep build", "high"}}
		if shell == "fish" {
			risks = [][2]string{{"tidy build", "high"}, {"sweep build", "not rated"}, {"echo (rm -r build)", "not rated"}}
		}
		for _, risk := range risks {
			u.pressKey("get rid of the build", proposes(risk[0]))
			u.Expect("Risk: " + risk[1])
			u.lastLine("own> " + risk[0])
			u.clearLine()
		}
		u.wantFile("build/keep", true)
	})
}

func TestFixInTheUsersOwnShell(t *testing.T) {
	inOwnShells(t, func(u *user, shell string) {
		u.enter("nlsh fix", "nothing to fix")
		u.lastLine("own>")
		u.enter("sh -c 'echo $0 >&2; exit 3' bro\\ken", "broken")
		u.lastLine("own>")
		for _, way := range []string{"nlsh fix\r", "fix\r", "fix\a", "\a"} {
			u.model.Script(proposes("touch mended"))
			u.Type(way)
			u.Expect("Suggested fix: touch mended")
			if shell == "bash" && strings.HasSuffix(way, "\r") {
				u.lastLine("own>")
				u.Press("Up")
			}
			u.lastLine("own> touch mended")
			u.wantSent(`exit 3' bro\ken`+"\n[exit 3]", true)
			u.clearLine()
		}
		u.wantFile("mended", false)

		u.model.Script(fakemodel.Text("That script always fails."))
		u.Type("\a")
		u.Expect("That script always fails.")
		u.lastLine("own>")

		chats := len(u.model.Chats())
		u.enter("ls biuld", "No such file")
		u.lastLine("own>")
		u.Type("\a")
		u.lastLine("own> ls build")
		if len(u.model.Chats()) != chats {
			u.t.Error("a mistyped path went to the model")
		}
	})
}

func TestCompletionInTheUsersOwnShell(t *testing.T) {
	inOwnShells(t, func(u *user, _ string) {
		for typed, want := range map[string]string{
			"nlsh conv": "nlsh conversations", "nlsh init z": "nlsh init zsh", "nlsh --no-st": "nlsh --no-stream",
			"nlsh --agent tri": "nlsh --agent triage", "nlsh --model fake-model-l": "nlsh --model fake-model-large",
		} {
			u.Type(typed + "\t")
			u.lastLine("own> " + want)
			u.clearLine()
		}
	})
}

func TestCtrlCStopsTheKeyAndKeepsTheLine(t *testing.T) {
	inOwnShells(t, func(u *user, _ string) {
		u.pressKey("take your time", fakemodel.Stall())
		u.WaitFor("the request", func(string) bool { return len(u.model.Chats()) == 1 })
		u.Expect("Thinking")
		u.Press("C-c")
		u.lastLine("own> take your time")
		u.pressKey(" please", proposes("ls"))
		u.lastLine("own> ls")
		u.wantSent("Request: take your time please", true)
	})
}
