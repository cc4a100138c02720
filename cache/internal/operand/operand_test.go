package operand

import (
	"strings"
	"testing"
)

func parse(t *testing.T, text string) Command {
	t.Helper()
	command, err := Parse(text, "/bin/bash")
	if err != nil {
		t.Fatal(err)
	}
	return command
}

func TestBorrows(t *testing.T) {
	for _, row := range []struct {
		request, command, seen string
		want                   bool
	}{
		{"kill what is on port 8080", "kill 4312", "", true},
		{"kill what is on port 8080", "sudo kill -9 808", "", true},
		{"stop the server", "echo 4312 | xargs kill", "", true},
		{"stop the server", "sh -c 'kill 4312'", "", true},
		{"stop the job", "kill %1", "", true},
		{"what is node doing", "ps -fp 4312", "", true},
		{"what is node doing", "cat /proc/4312/status", "", true},
		{"kill what is on port 8080", "kill -15 $(lsof -ti:8080)", "node 4312", false},
		{"kill what is on port 8080", "lsof -ti:8080 | xargs kill 2>/dev/null", "", false},
		{"kill process 4312", "kill 4312", "node 4312", false},
		{"commits since monday", "git log --since=2031-03-04", "", true},
		{"back up notes.txt", "cp notes.txt notes-20310304.txt", "", true},
		{"commits since 2031-03-04", "git log --since=2031-03-04", "", false},
		{"back up notes.txt", "cp notes.txt notes-$(date +%F).txt", "", false},
		{"revert the bad commit", "git revert 3fa9c1e", "", true},
		{"stop the web container", "docker stop eager_turing", "eager_turing nginx", true},
		{"delete the largest file", "rm big.iso", "", true},
		{"show the config", "cat conf/app.yml", "app.yml", true},
		{"show the report", "cat report.txt", "notes.txt report.txt", true},
		{"show the report", `cat "Q1 figures.txt"`, "Q1 figures.txt", true},
		{"go to the expenses folder", "cd /home/ada/tax/expenses", "mkdir /home/ada/tax/expenses", true},
		{"show the report", `f=jan.txt; cat "$f"`, "jan.txt", true},
		{"show report.txt", "cat ./report.txt", "report.txt", false},
		{"list ~/Documents", "ls ~/Documents/", "Documents", false},
		{"zip the photos folder", "zip -r photos.zip photos", "photos", false},
		{"show the largest files", "du -ah . | sort -rh | head -n 10", "10 files in .", false},
		{"find go files", "find . -type f -name '*.go' 2>/dev/null", "main.go f /dev/null", false},
		{"which os is this", "cat /etc/os-release", "/etc/hosts", false},
		{"what changed", "git status", "git status", false},
	} {
		if got := parse(t, row.command).Borrows(row.request, []string{row.seen}); got != row.want {
			t.Errorf("%q for %q: Borrows = %t", row.command, row.request, got)
		}
	}
}

func TestDependsOnFolder(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {
			"make", "./run.sh", "npm test", "cat notes.txt", "rm -r build", "echo hi > out", "grep x src", "find src -type f",
			"git push origin main", "docker compose up", "ls /home/ada/project/src", "sudo chmod +x run", "sed -i s/a/b/ a.txt",
		},
		false: {
			"df -h", "ls -la", "ls *.py", "cd ..", "git status", "git log -5", "cat /etc/hosts", "du -sh ~/Music", "find . -name a.txt",
			"grep -r TODO .", "ps aux | sort -k 3 | head -n 5", "ping example.com", "sudo systemctl restart nginx", "ls 2>&1 >/dev/null",
		},
	} {
		for _, command := range commands {
			if got := parse(t, command).DependsOnFolder("/home/ada/project"); got != want {
				t.Errorf("%q: DependsOnFolder = %t", command, got)
			}
		}
	}
}

func TestNamesAreOperandsAndNotSubcommands(t *testing.T) {
	names := " " + strings.Join(parse(t, "sudo git stash list --author=Ada && mkdir Show && sed s/big/large/ *.py").Names(), " ") + " "
	for word, want := range map[string]bool{"ada": true, "show": true, "big": true, "large": true, "stash": false, "list": false, "git": false, "py": false} {
		if strings.Contains(names, " "+word+" ") != want {
			t.Errorf("%q in %q: want %t", word, names, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("kill what is on port 8080", `sudo kill -9 "$(lsof -ti:8080)" > ./a/b <<< '' && for f in ""; do x=1; done`)
	f.Fuzz(func(t *testing.T, request, text string) {
		command, err := Parse(text, "zsh")
		if err != nil {
			return
		}
		command.Names()
		command.DependsOnFolder("/")
		if command.Borrows(request, nil) && !command.Borrows(request, []string{text}) {
			t.Error("having seen more made the command fit to keep")
		}
	})
}
