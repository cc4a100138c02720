package analysis_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/internal/testrig/sandbox"
	"github.com/nlsh-project/nlsh/safety/internal/analysis"
	"github.com/nlsh-project/nlsh/safety/internal/change"
	"github.com/nlsh-project/nlsh/safety/internal/effect"
	"github.com/nlsh-project/nlsh/safety/internal/treetest"
)

const furnish = `mkdir -p d/sub empty; printf 'b 2\na 1\n' | tee a.txt b.txt 'c d.txt' d/x.log d/sub/y.log d/z.txt >/dev/null
ln -s a.txt link; tar cf d.tar d; gzip -c a.txt > p.gz; touch -d 2001-01-01 d/x.log`

// observe runs a command in a furnished sandbox, and returns what was predicted
// beforehand and which paths really changed.
func observe(t *testing.T, command string) (result analysis.Result, exact effect.Set, changed []string) {
	t.Helper()
	box := sandbox.Box{Dir: treetest.Folder(t)}
	if out, err := box.Shell(t.Context(), furnish).CombinedOutput(); err != nil {
		t.Skipf("no sandbox: %v: %s", err, out)
	}
	result = analysis.Analyze(command, &host.Fixed{Folder: box.Dir, Vars: map[string]string{"HOME": box.Dir}})
	exact = result.Effects.Exact(t.Context())
	before := state(t, box.Dir)
	out, _ := box.Shell(t.Context(), command).CombinedOutput()
	t.Logf("%s", out)
	after := state(t, box.Dir)
	for _, either := range []map[string]string{before, after} {
		for name := range either {
			if before[name] != after[name] && !slices.Contains(changed, name) {
				changed = append(changed, name)
			}
		}
	}
	return result, exact, changed
}

// state leaves out the times of folders, which change with their entries.
func state(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if files[name] = info.Mode().String(); !info.IsDir() {
			data, _ := os.ReadFile(name) // a link may dangle
			if !info.Mode().IsRegular() {
				data = nil
			}
			files[name] += info.ModTime().String() + string(data)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// Each line is run with each tail, so that readers and their writing twins both come up.
func TestWhatIsRatedSafeChangesNothing(t *testing.T) {
	var safe []string
	for program, tails := range map[string]string{
		"sort":  "a.txt|-u -k2 a.txt|-o a.txt a.txt|--out=o a.txt|-ro o a.txt|-t -o a.txt",
		"uniq":  "a.txt|-c a.txt|a.txt o|-f 1 a.txt",
		"sed":   "p a.txt|-n /w/p a.txt|-i 1d a.txt|'w o' a.txt|s/a/b/wo a.txt|'s/[/]/w/' a.txt|-ni p a.txt|'1{p;w o' -e '}' a.txt|y/w/e/ a.txt",
		"awk":   `1 a.txt|'$2 > 1' a.txt|'{print > "o"}' a.txt|'{print ($2 > 1)}' a.txt|'BEGIN{system("touch o")}'|'/>/{print $2/2}' a.txt`,
		"perl":  "-ne print a.txt|-pe s/a/b/ a.txt|-pi -e s/a/b/ a.txt|-pe 's/a/`touch o`/e' a.txt|-pe 's/a/@{[`touch o`]}/' a.txt",
		"find":  ". -name '*.log'|. -fprint o|. -name -delete|d -delete|. -type f -exec wc {} +|. -exec touch {}.o +|. -printf -delete",
		"tar":   "tf d.tar|-tvf d.tar|xf d.tar -C empty|cf - d|cf o d|-xOf d.tar|df d.tar",
		"gzip":  "-c a.txt|a.txt|-l p.gz|-t p.gz|-dc p.gz|-d p.gz|-S -c a.txt",
		"dd":    "if=a.txt|if=a.txt of=o|if=a.txt of=/dev/null",
		"tee":   "</dev/null|o </dev/null|/dev/null <a.txt",
		"shuf":  "a.txt|-o o a.txt",
		"cat":   "a.txt|<a.txt|a.txt >o|a.txt 2>&1|a.txt >&o|<>o|<(touch o)|a.txt >/dev/null",
		"xargs": "echo <a.txt|touch <a.txt|-n1 basename <a.txt",
		"env":   "wc a.txt|touch o|-C d ls",
		"rm":    "--help|--version|a.txt",
		"cp":    "--help|a.txt o",
		"diff":  "a.txt b.txt|-r d empty",
		"stat":  "a.txt|-c %s link",
	} {
		for tail := range strings.SplitSeq(tails, "|") {
			if command := program + " " + tail; len(analysis.Analyze(command, &host.Fixed{Folder: t.TempDir()}).Actions) == 0 {
				safe = append(safe, command)
			}
		}
	}
	if len(safe) < 40 {
		t.Errorf("only %d commands were rated safe", len(safe))
	}
	result, _, changed := observe(t, strings.Join(safe, "\n"))
	if len(result.Actions) > 0 || len(changed) > 0 {
		t.Errorf("rated %v and changed %q:\n%s", result.Actions, changed, strings.Join(safe, "\n"))
	}
}

func TestPredictedEffectsCoverTheRealOnes(t *testing.T) {
	for _, command := range []string{
		"rm *.txt", "rm -r d", "rm d/*/*.log {a,b}.txt", "rmdir empty", "mv a.txt d", "mv d e", "mv -t empty *.txt", "mv -b a.txt b.txt",
		"cp a.txt b.txt", "cp -r d empty", "cp -r d/. empty", "cp --parents d/z.txt empty", "ln -sf b.txt link", "ln a.txt hard", "mkdir -p m/n",
		"echo x > a.txt; echo y >> new", "sed -i.bak 1d *.txt", "perl -pi -e s/a/b/ a.txt", "sort -o a.txt a.txt", "truncate -s0 b.txt",
		"chmod -R go-r d", "chmod -x empty", "touch a.txt n", "gzip a.txt", "gunzip p.gz", "tar xf d.tar -C empty", "tar czf o.tgz d", "tee o < a.txt",
		"find . -name '*.log' -delete", "find d -type f -mtime +30 -exec rm {} +", "find . -path ./d -prune -o -name '*.txt' -exec mv {} {}.old ';'",
		"find . -name '*.txt' -print0 | xargs -0 rm", "ls *.tar | xargs rm", "ls d | xargs -I{} mv d/{} empty", "echo a.txt b.txt | xargs -n1 gzip",
		`find d -name '*.log' | while read -r f; do mv "$f" "${f%.log}.old"; done`, "grep -rl 'a 1' d | xargs sed -i 1d", "rm $(find d -name '*.log')",
		`for f in *.txt; do mv "$f" "${f%.txt}.md"; done`, `for f in d/*.log; do cp "$f" "$(basename "$f" .log).bak"; done`,
		`i=0; for f in *.txt; do i=$((i+1)); mv "$f" $i; done`, `find d -name '*.log' -execdir sh -c 'mv "$1" "$1.1"' _ {} ';'`,
		"mv a.txt n.md; cp *.md empty", "cd d && rm -r sub && touch n", "for i in $(seq 100); do touch n$i; done", `awk '{print > "o"}' a.txt`,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			_, exact, changed := observe(t, command)
			if len(changed) == 0 || len(exact.Untracked) > 0 {
				t.Fatalf("changed %q, untracked %q", changed, exact.Untracked)
			}
			covers := func(f effect.File, name string) bool {
				whole := f.Tree || f.Op == effect.Rename
				return f.Op != effect.Read && slices.ContainsFunc([]string{f.Path, f.To}, func(p string) bool {
					return p != "" && (p == name || whole && change.Within(name, p) || change.Within(p, name))
				})
			}
			for _, name := range changed {
				if !slices.ContainsFunc(exact.Files, func(f effect.File) bool { return covers(f, name) }) {
					t.Errorf("%s changed, but the prediction is %+v", name, exact.Files)
				}
			}
			for _, f := range exact.Files {
				if f.Op != effect.Read && !exact.Superset && !slices.ContainsFunc(changed, func(name string) bool { return covers(f, name) }) {
					t.Errorf("%+v was predicted, but only %q changed", f, changed)
				}
			}
		})
	}
}
