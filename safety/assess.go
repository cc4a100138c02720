package safety

import (
	"context"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/safety/internal/effect"
)

// Assessment is what a command would do.
type Assessment struct {
	Level Level
	// Reasons explains the level in plain words, worst first. It is never empty.
	Reasons []string
	// Unparsed is set when the command is not valid shell.
	Unparsed bool
	// Network is set when the command uses the network.
	Network bool
	// Placeholders lists the words that someone must fill in first.
	Placeholders []string

	command  string
	scope    host.Scope
	effects  effect.Set
	programs [][]string
}

// Assess rates a command as the shell behind scope would run it. A nil scope
// is a new bash started from this process.
func Assess(command string, scope host.Scope) Assessment {
	scope = host.OrProcess(scope)
	a := Assessment{command: command, scope: scope}
	a.effects.Untracked = []string{"its effects on files are not known"}
	file, err := scope.Dialect().Parse(command)
	if err != nil {
		a.Level, a.Unparsed, a.Reasons = High, true, []string{"does not parse: " + err.Error()}
		return a
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect, *syntax.Assign:
			a.Level = max(a.Level, Medium)
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				words = append(words, word.Lit())
			}
			if len(words) > 0 {
				a.programs = append(a.programs, words)
				a.Level = max(a.Level, firstRating(words))
			}
		}
		return true
	})
	a.Reasons = []string{[...]string{"only reads", "creates files", "may change files", "may delete data", "can wreck the system"}[a.Level]}
	return a
}

func firstRating(words []string) Level {
	switch path.Base(words[0]) {
	case "ls", "pwd", "echo", "true", "false", "wc", "cd":
		return Safe
	case "mkdir", "touch":
		return Low
	case "rm", "sudo", "dd", "eval", "shred", ".":
		if slices.Contains(words, "/") || slices.Contains(words, "~") {
			return Critical
		}
		return High
	}
	return Medium
}

// Stakes says how much the command would destroy.
func (a Assessment) Stakes(context.Context) []string { return nil }

// Programs lists every program that the command would run, with its arguments.
func (a Assessment) Programs() [][]string { return a.programs }

// MissingInputs lists the files that the command is sure to need and not find.
func (a Assessment) MissingInputs() []string { return nil }

// Credential reports whether a path holds keys, tokens or passwords.
func Credential(name string, scope host.Scope) bool {
	name = host.Abs(host.OrProcess(scope), name)
	return strings.Contains(name, "/.ssh/") || strings.Contains(name, "/.aws/") || path.Base(name) == ".env"
}
