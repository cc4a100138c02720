package safety_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/safety"
)

// secretRow is a text and the secret in it, if any. Both are stored in pieces,
// so that secret scanners do not take the invented values for real ones.
type secretRow struct {
	Text, Secret []string
	Note         string
}

func readSecretRows(t testing.TB, name string) []secretRow {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var rows []secretRow
	for line := range strings.Lines(string(data)) {
		var row secretRow
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestRedactCorpora(t *testing.T) {
	for _, name := range []string{"secrets.jsonl", "secrets-2.jsonl", "secrets-3.jsonl", "secrets-4.jsonl"} {
		t.Run(name, func(t *testing.T) {
			var secrets, hidden, lookAlikes, touched int
			for _, row := range readSecretRows(t, name) {
				text, secret := strings.Join(row.Text, ""), strings.Join(row.Secret, "")
				redactor := safety.NewRedactor(nil)
				got := redactor.Redact(text)
				if again := redactor.Redact(got); again != got {
					t.Errorf("%s: redacting again changed %q to %q", row.Note, got, again)
				}
				switch {
				case secret == "":
					if lookAlikes++; got != text {
						touched++
						t.Logf("touched (%s): %q became %q", row.Note, text, got)
					}
				case leaks(text, got, secret):
					secrets++
					t.Logf("missed (%s): %q", row.Note, got)
				default:
					secrets++
					hidden++
				}
			}
			t.Logf("hid %d of %d secrets, touched %d of %d look-alikes", hidden, secrets, touched, lookAlikes)
			if hidden*100 < secrets*95 || touched*10 > lookAlikes {
				t.Error("want 95% hidden and at most 10% touched")
			}
		})
	}
}

// leaks reports whether any six bytes in a row of the secret are left, other
// than ones that the rest of the text also has.
func leaks(text, redacted, secret string) bool {
	rest, n := strings.ReplaceAll(text, secret, ""), min(6, len(secret))
	for i := 0; i+n <= len(secret); i++ {
		if piece := secret[i : i+n]; strings.Contains(redacted, piece) && !strings.Contains(rest, piece) {
			return true
		}
	}
	return false
}
