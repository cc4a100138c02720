package crontab_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/nlsh/internal/crontab"
)

func TestQuotedTextComesThroughCronAndSh(t *testing.T) {
	crons := map[string]*strings.Replacer{
		"keeps two backslashes": strings.NewReplacer(`\\`, `\\`, `\%`, "%", "%", "\n"),
		"halves them":           strings.NewReplacer(`\\`, `\`, `\%`, "%", "%", "\n"),
	}
	for _, text := range []string{"", "plain", "date +%F", `it's $(x) # \% \\%% \\\ '\`, "a b", "ü\t~"} {
		for name, cron := range crons {
			got, err := exec.CommandContext(t.Context(), "sh", "-c", "printf %s "+cron.Replace(crontab.Quote(text))).Output()
			if string(got) != text || err != nil {
				t.Errorf("in a cron that %s, %q became %q, %v", name, text, got, err)
			}
		}
	}
}

func TestWhen(t *testing.T) {
	for text, want := range map[string]string{
		"Daily": "@daily", "@reboot": "@reboot", " */15  9-17 1,15 * MON-fri": "*/15 9-17 1,15 * mon-fri",
		"": "", "often": "", "60 * * * *": "", "* * 0 * *": "", "*/0 * * * *": "", "* * * * * rm": "", "* * * * ;id": "",
	} {
		if got, err := crontab.When(text); got != want || (err != nil) != (want == "") {
			t.Errorf("When(%q) = %q, %v", text, got, err)
		}
	}
}
