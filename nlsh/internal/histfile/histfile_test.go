package histfile_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/nlsh/internal/histfile"
)

func TestWhatTheRealShellsWrite(t *testing.T) {
	commands := []string{"ls -l", "cat 笔记ă.txt", "for f in *; do\n  echo \"$f\"\ndone", "cat <<END\nhello\nEND", "pwd"}
	zsh := `HISTSIZE=99 SAVEHIST=99; for c; do print -rs -- $c; done; fc -W $FILE`
	for name, shell := range map[string][]string{
		".bash_history": {"bash", "-c", `set -o history; HISTTIMEFORMAT=; history -c; for c; do history -s "$c"; done; history -w "$FILE"`},
		".zsh_history":  {"zsh", "-fic", zsh},
		"extended":      {"zsh", "-fic", "setopt extendedhistory; " + zsh},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			file := filepath.Join(home, name)
			cmd := exec.CommandContext(t.Context(), shell[0], slices.Concat(shell[1:], []string{"name"}, commands)...)
			cmd.Env = []string{"HOME=" + home, "FILE=" + file, "LANG=C.UTF-8"}
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			if got, err := histfile.Read(file); err != nil || !slices.Equal(got, commands) {
				t.Errorf("Read = %q, %v", got, err)
			}
		})
	}
}

func TestUntidyFiles(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFFls\r\npwd\r\n":            "ls|pwd",
		"ls\n\x00\x00cd\n\xff\n\npwd":    "ls|pwd",
		"#1700000000\nls\npwd\n# note":   "ls|pwd|# note",
		"\xff\xfel\x00s\x00\r\x00\n\x00": "ls",
		"":                               "",
	} {
		file := filepath.Join(t.TempDir(), "history")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := histfile.Read(file); err != nil || strings.Join(got, "|") != want {
			t.Errorf("Read(%q) = %q, %v", text, got, err)
		}
	}
}
