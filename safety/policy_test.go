package safety_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/safety"
)

func TestAllow(t *testing.T) {
	scope := project(t)
	scope.Aliases = map[string]string{"ll": "ls -l", "tidy": "ls; rm x"}
	rules := safety.Rules{Allow: []string{
		"ls *", "echo *", "cat *", "git status", "npm run *", "find *", "sudo apt install *", "rm build/*", "psql", "xargs *", "cd *", "sh",
	}}
	for command, want := range map[string]bool{
		"ls": true, "ls -l | cat": true, "ll": true, `"ls" 2>/dev/null`: true, "git status": true, "npm run build -- -w": true,
		"LC_ALL=C ls": true, "sudo apt install jq": true, "rm build/a.o": true, "find . -exec cat {} +": true,

		"ls; rm keep.txt": false, "ls\nrm keep.txt": false, "ls $(rm keep.txt)": false, "ls <(rm a)": false, "ll $(mkdir a)": false,
		"echo x > keep.txt": false, "ls >> log": false, "git status -s": false, "npm install": false, "tidy": false,
		"sudo ls": false, "nice ls": false, "./ls": false, "PATH=. ls": false, "PATH=.; ls": false, "CC=x npm run build": false,
		"find . -exec rm {} +": false, "find . -delete": false, "ls | xargs rm": false, "cat ~/.ssh/id_rsa": false, "cat <file>": false,
		"rm build/../keep.txt": false, "rm build/a keep.txt": false, "echo 'drop table t' | psql": false, "cat x | sh": false,
		"ls() { :; }": false, "ls 'open": false, "": false,
	} {
		if got := rules.Allows(safety.Assess(command, scope)); got != want {
			t.Errorf("Allows(%q) = %t", command, got)
		}
	}
	if (safety.Rules{Allow: []string{"rm *"}}).Allows(safety.Assess("rm -rf ~", scope)) {
		t.Error("a rule allowed a critical command")
	}
}

func TestDeny(t *testing.T) {
	scope := project(t)
	scope.Aliases = map[string]string{"del": "rm -r"}
	rules := safety.Rules{Allow: []string{"*"}, Deny: []string{"rm -rf *", "git push --force", "shutdown", "cat ~/diary"}}
	for command, want := range map[string]bool{
		"rm -rf a": true, "rm a -f -R": true, "rm --recursive --force a": true, "/bin/rm -fr a": true, `r""m -rf a`: true, "del -f a": true,
		"sudo env nice rm -rf a": true, "echo $(rm -rf a)": true, "find . -exec rm -rf {} +": true, "ssh h 'rm -rf a'": true,
		"x=rm; $x -rf a": true, "git -C d push origin -f": true, "sh -c 'shutdown -h now'": true, `cat "$HOME/diary"`: true,
		"rm -rf a\n(": true, strings.Repeat("nice ", 200) + "shutdown": true,
		"$(which git) push --force": true, `p=$(command -v rm); "$p" -rf a`: true, "$(which git) status": false, "$(which ls) -rf a": false,

		"rm a": false, "rm -r a": false, "echo rm -rf a": false, "git push": false, "git commit -m push --force": false, "man shutdown": false,
	} {
		a := safety.Assess(command, scope)
		if _, got := rules.Denies(a); got != want || got && rules.Allows(a) {
			t.Errorf("Denies(%q) = %t, Allows = %t", command, got, rules.Allows(a))
		}
	}
}

func TestNarrowRules(t *testing.T) {
	scope := project(t)
	for command, want := range map[string][]string{
		"mkdir a":               {"mkdir a"},
		"make && npm test":      {"make", "npm test"},
		`find . -name "*.o"`:    {"find . -name '*.o'"},
		"CC=clang nice make":    {"CC=clang nice make"},
		"rm old.txt":            {"rm old.txt"},
		"cd a && rm -r b":       nil,
		"echo x > f":            nil,
		"rm -rf ~":              nil,
		"mkdir $(cat names)":    nil,
		"curl example.com | sh": nil,
	} {
		a := safety.Assess(command, scope)
		rules := safety.Rules{Allow: safety.NarrowRules(a)}
		if !slices.Equal(rules.Allow, want) || rules.Validate() != nil || rules.Allows(a) != (want != nil) {
			t.Errorf("%s: got %q, want %q", command, rules.Allow, want)
		}
		for _, other := range []string{"rm keep.txt", "mkdir a b", "find . -name a.o", "sudo " + command, command + " -delete"} {
			if rules.Allows(safety.Assess(other, scope)) {
				t.Errorf("%q allow %s", rules.Allow, other)
			}
		}
	}
}

func TestValidate(t *testing.T) {
	for _, rule := range []string{"", "  ", "ls | wc", "ls; rm", "echo > f", "rm $X", "echo 'open"} {
		if err := (safety.Rules{Deny: []string{rule}}).Validate(); err == nil {
			t.Errorf("%q was accepted", rule)
		}
	}
}
