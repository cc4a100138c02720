package usertool

import (
	"path"
	"slices"
	"strings"
)

var (
	// interpreters take their program after a flag such as -c or -e.
	interpreters = pattern(`^((ba|z|da|k|fi)?sh|su|python[0-9.]*|perl|ruby|node|php|lua|osascript)$`)
	codeFlag     = pattern(`^(-[a-zA-Z]*[ce]|-[Erp]|--eval|--command)$`)
	shells       = pattern(`^((ba|z|da|k)?sh)$`)
	shellFlag    = pattern(`^-[a-zA-Z]*c[a-zA-Z]*$`)
	// joiners hand all their arguments to a shell as one text.
	joiners = []string{"eval", "ssh", "watch", "trap"}
)

// isCode reports whether a word of a command is the program, or text that a
// well-known program would run. It catches an author's slip; the gate still
// rates whatever comes out.
func isCode(command []string, at int) bool {
	for i, word := range command[:at] {
		program, between := path.Base(word), command[i+1:at]
		flag := codeFlag
		if shells().MatchString(program) {
			flag = shellFlag
		}
		if slices.Contains(joiners, program) {
			return true
		}
		if found := slices.IndexFunc(between, flag().MatchString); found >= 0 && interpreters().MatchString(program) &&
			!slices.ContainsFunc(between[found:], func(word string) bool { return !strings.HasPrefix(word, "-") }) {
			return true
		}
	}
	return at == 0
}
