package voice

import (
	"slices"
	"strings"
	"testing"
)

func TestNormalize(t *testing.T) {
	names := []string{"README.md", "my_notes.org", "data.parquet", ".envrc"}
	for spoken, want := range map[string]string{
		"run main dot py":                           "run main.py",
		"Run main dot pie.":                         "Run main.py.",
		"run main, dot P Y, please":                 "run main.py, please",
		"count all dot py files":                    "count all .py files",
		"remove old dot log files":                  "remove old .log files",
		"delete star dot log files":                 "delete *.log files",
		"unpack backup dot tar dot gz":              "unpack backup.tar.gz",
		"create dot gitignore":                      "create .gitignore",
		"push with dash dash force":                 "push with --force",
		"Push with dash, dash, Force.":              "Push with --force.",
		"push dash-dash force":                      "push --force",
		"push dash-dash-force":                      "push --force",
		"use the double dash dry dash run flag":     "use the --dry-run flag",
		"ls dash L A":                               "ls -la",
		"rm dash rf build":                          "rm -rf build",
		"what does the dash v flag do":              "what does the -v flag do",
		"list slash var slash log":                  "list /var/log",
		"go to tilde slash Documents":               "go to ~/Documents",
		"open src slash test underscore api dot go": "open src/test_api.go",
		"show read me dot MD":                       "show README.md",
		"open My underscore notes dot org":          "open my_notes.org",
		"size of data dot parquet?":                 "size of data.parquet?",
		"source dot env RC":                         "source .envrc",
		" [BLANK_AUDIO] (wind blowing) *music* ":    "",
		"...":                                       "",
	} {
		if got := Normalize(spoken, names); got != want {
			t.Errorf("Normalize(%q) = %q, want %q", spoken, got, want)
		}
	}
	for _, text := range []string{
		"compute the dot product", "replace each dash with an underscore", "remove the trailing slash from names",
		"is dash a shell", "install dash", "show dot files", "*.log files, delete them", "(quietly) list files", "列出文件", "run main.py --force",
	} {
		if got := Normalize(text, names); got != text {
			t.Errorf("Normalize(%q) = %q, want it unchanged", text, got)
		}
	}
}

func FuzzNormalize(f *testing.F) {
	f.Add("star dot p y dash dash, slash. x")
	f.Fuzz(func(t *testing.T, spoken string) {
		if got := Normalize(spoken, []string{"a.b"}); len(strings.Fields(got)) > len(strings.Fields(spoken)) {
			t.Errorf("words were added: %q", got)
		}
	})
}

func TestCutWords(t *testing.T) {
	for _, test := range []struct {
		transcript, words, rest string
		found                   bool
	}{
		{"Computer, list files.", "computer", "list files.", true},
		{" Hey, Shell! .env is where?", "hey shell", ".env is where?", true},
		{"Stop listening.", "stop listening", "", true},
		{"N.L.S.H. undo", "nlsh", "undo", true},
		{"电脑列出文件", "电脑", "列出文件", true},
		{"Computers are slow", "computer", "", false},
		{"Computer's broken", "computer", "", false},
		{"my computer is slow", "computer", "", false},
		{"stop", "stop listening", "", false},
		{"", "computer", "", false},
	} {
		if rest, found := CutWords(test.transcript, test.words); rest != test.rest || found != test.found {
			t.Errorf("CutWords(%q, %q) = %q, %v", test.transcript, test.words, rest, found)
		}
	}
}

func TestHintKeepsTheFirstNames(t *testing.T) {
	hint := Hint(slices.Concat([]string{"first.py", "\xff"}, slices.Repeat([]string{"filler.txt"}, 1000), []string{"the-very-last.py"}))
	if !strings.Contains(hint, "first.py, filler.txt") || strings.Contains(hint, "last") || len(hint) > maxHintBytes+2 {
		t.Errorf("got %q", hint)
	}
}
