package agent_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
)

func TestWhatAPlainReplyOffers(t *testing.T) {
	for reply, want := range map[string]string{
		"ls -l\n# Lists them":                  "ls -l",
		"```sh\nls -l\n```\n# Lists them":      "ls -l",
		"```sh\nls -l\n# Lists them\n```":      "ls -l",
		"cd src\nls\n# Lists them":             "cd src\nls",
		"lls -l\n# A slip that a check mends":  "lls -l",
		"LC_ALL=C ls\n# Lists them":            "LC_ALL=C ls",
		"I cannot do that.\n# No such command": "",
		"# Nothing to do":                      "",
	} {
		r := newRig(t, fakemodel.Text(reply))
		r.Plain, r.IsCommand = true, func(text string) bool { return strings.Contains(" "+text, " ls") }
		r.do(t, "list files")
		if got := strings.Join(r.proposed, "|"); got != want {
			t.Errorf("%q proposed %q, want %q", reply, got, want)
		}
	}
}

func TestAPlainModelIsShownNearExamplesAndNamedFiles(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"Tax Return.pdf", "diary.txt"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, mayList := range []bool{true, false} {
		r := newRig(t, fakemodel.Text("ls\n# Lists"))
		r.Plain, r.Scope = true, &host.Fixed{Folder: dir}
		r.Offer = func(tool string) bool { return mayList || tool != "list_directory" }
		r.do(t, "find files larger than my tax return")
		sent := r.latest().Text()
		if !strings.Contains(sent, "-size +") || strings.Contains(sent, "diary") || strings.Contains(sent, "'Tax Return.pdf'") != mayList {
			t.Errorf("with listing allowed %t, sent:\n%s", mayList, sent)
		}
	}
}

func TestAPlainModelGetsEveryCommandButOnlyTheLatestRequests(t *testing.T) {
	r := newRig(t)
	r.Plain = true
	for _, word := range []string{"alpha", "beta", "gamma", "delta"} {
		r.server.Respond(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Text("echo " + word + "\n# Says it") })
		r.do(t, "say "+word)
	}
	sent := r.latest().Text()
	if strings.Contains(sent, "say alpha") || !strings.Contains(sent, "$ echo alpha") || !strings.Contains(sent, "say beta") {
		t.Errorf("sent:\n%s", sent)
	}
}
