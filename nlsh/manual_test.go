package nlsh_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
)

// TestREADMEExamples runs each command of the console block. The lines under a
// command must be in its output, in order, with … standing for any text.
func TestREADMEExamples(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	model := fakemodel.Start(t, proposes("find . -name '*.py' -size +1M"), proposes("rm -r build"))
	_, block, _ := strings.Cut(readText(t, "../README.md"), "```console\n$ ")
	block, _, _ = strings.Cut(block, "\n```")
	for example := range strings.SplitSeq(block, "\n$ ") {
		command, shown, _ := strings.Cut(example, "\n")
		output := runLine(t, home, model, command)
		pattern := strings.NewReplacer("…", ".*", "\n", "\n(.*\n)*").Replace(regexp.QuoteMeta(shown))
		if !regexp.MustCompile("(?m)^" + pattern + "$").MatchString(output) {
			t.Errorf("%s wrote:\n%s\nbut the README shows:\n%s", command, output, shown)
		}
	}
	if asked := len(model.Chats()); asked != 2 {
		t.Errorf("the examples made %d requests, want 2", asked)
	}
}

func TestManPageNamesEveryFlagAndSubcommand(t *testing.T) {
	t.Parallel()
	help := runLine(t, t.TempDir(), fakemodel.Start(t), "nlsh --help-all")
	page := strings.ReplaceAll(readText(t, "../docs/nlsh.1"), `\-`, "-")
	names := regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z-]+)|^  ([a-z]+) +[A-Z]`).FindAllStringSubmatch(help, -1)
	if len(names) == 0 {
		t.Fatalf("no names in:\n%s", help)
	}
	for _, match := range names {
		if name := match[1] + match[2]; !strings.Contains(page, name) {
			t.Errorf("the man page leaves out %s", name)
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range append(pages, "../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(readText(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			heading := regexp.MustCompile(`(?im)^#+ \W*` + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`)
			if text, err := os.ReadFile(target); err != nil || link[2] != "" && !heading.Match(text) {
				t.Errorf("%s has a broken link: %s", page, link[0])
			}
		}
	}
}

func runLine(t *testing.T, home string, model *fakemodel.Server, line string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-c", line)
	cmd.Dir, cmd.Env = home, append(environment(home, model), "TEST_NO_TERMINAL=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
	return string(output)
}

func readText(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
