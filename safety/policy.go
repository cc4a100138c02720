package safety

import (
	"errors"
	"slices"
	"strings"
)

// Rules are command patterns such as "git status", "npm run *" and "rm *".
type Rules struct {
	Allow, Deny []string
}

// Validate reports the first rule that is not a command pattern.
func (r Rules) Validate() error {
	if slices.Contains(r.Allow, "") || slices.Contains(r.Deny, "") {
		return errors.New(`a rule is empty: write a command such as "git status"`)
	}
	return nil
}

// Denies returns the first deny rule that matches any part of the command.
func (r Rules) Denies(a Assessment) (rule string, denied bool) {
	for _, rule := range r.Deny {
		for _, words := range a.programs {
			if strings.HasPrefix(strings.Join(words, " ")+" ", strings.TrimSuffix(rule, " *")+" ") {
				return rule, true
			}
		}
	}
	return "", false
}

// Allows reports whether the rules let the command run unasked.
func (r Rules) Allows(a Assessment) bool {
	_, denied := r.Denies(a)
	return !denied && len(NarrowRules(a)) == 1 && slices.Contains(r.Allow, a.command)
}

// NarrowRules returns the allow rules that "always allow" saves.
func NarrowRules(a Assessment) []string {
	if a.Level == Critical || len(a.programs) != 1 || strings.Join(a.programs[0], " ") != a.command {
		return nil
	}
	return []string{a.command}
}
