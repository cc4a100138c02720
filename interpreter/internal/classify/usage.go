package classify

import (
	"slices"
	"strings"

	"github.com/nlsh-project/nlsh/internal/programs"
)

// expects reports whether args[i] is just what the program takes there.
func (r *reader) expects(in invocation, i int) bool {
	arg, next := in.args[i], in.arg(i+1)
	switch in.grammar {
	case takesSubcommands:
		if i == 1 && in.isLast(i) && among(in.args[0].raw, "add install uninstall") && programs.WellKnown(arg.raw) {
			return true // cargo install just
		}
		if own := programs.Subcommands(in.program); i == 0 && own != nil {
			return slices.Contains(own, arg.raw) && (arg.class != sentenceWord || !next.class.isGlue())
		}
		return i <= 1 && (among(arg.raw, commonSubcommands) && (!startsNounPhrase(arg, next) || among(next.raw, commonSubcommands)) ||
			among(arg.raw, "i why which where am") && !next.class.isGlue() && len(in.args) <= 3)
	case takesFiles:
		return len(in.args) == 1 && arg.raw == "file" // the name in every example
	case takesTargets:
		return among(arg.raw, commonSubcommands) && (!next.class.isProse() || among(next.raw, commonSubcommands)) || r.isTarget(arg.raw)
	case takesCommands: // "man for" is a command, but "man page for ls" is not
		return (len(in.args) == 1 || !arg.class.isGlue()) && r.isCommand(arg.raw) ||
			slices.Contains(programs.Subcommands(in.arg(i-1).raw), arg.raw)
	case takesVariables:
		return arg.raw == strings.ToUpper(arg.raw) && isASCII(arg.raw) && arg.class != sentenceWord
	}
	return in.program == "find" && arg.class == nameWord && !next.class.isProse()
}

// startsNounPhrase recognizes pairs such as "old logs" and "all containers".
func startsNounPhrase(first, second word) bool {
	return second.class == nounWord && (first.class == modifierWord || first.text == "all") || first.class == modifierWord && second.shape == number
}

// lacksOperands recognizes a verb and its object, where the program of that
// name could do nothing with the one operand: "install requirements.txt".
func (r *reader) lacksOperands(in invocation) bool {
	if len(in.args) != 1 || in.args[0].shape == flag || in.args[0].shape == code {
		return false
	}
	operand := in.args[0].raw
	if in.program == "find" {
		return in.args[0].shape == symbol && strings.LastIndex(operand, ".") > 0 && !strings.ContainsAny(operand, "/*") && !r.exists(operand)
	}
	return among(in.program, "convert diff install join link rename test zip")
}

// isIdiom knows the few commands that read as prose and are not.
func (in invocation) isIdiom() bool {
	phrase := in.program
	for _, arg := range in.args[:min(len(in.args), 3)] {
		phrase += " " + arg.raw
	}
	switch strings.ToLower(phrase) {
	case "who am i", "sleep infinity", "reboot now", "shutdown now":
		return true
	}
	return strings.HasPrefix(phrase, "git stash save ") || // its message needs no quotes
		in.program == "test" && slices.ContainsFunc(in.args, func(arg word) bool { return among(arg.raw, "= == !=") })
}

// freeText scores the words given to a program such as echo. Any words will do,
// so they are prose only when they talk about the program, or describe what to
// print where the text itself should be.
func (in invocation) freeText() int {
	if len(in.args) < 2 {
		return 0
	}
	first := in.args[0].text
	describes := func(arg word) bool {
		return among(arg.text, "current contents value variable variables path name names number date time directory folder file files string line lines")
	}
	states := func(arg word) bool {
		return among(arg.text, "is are was were has have") || strings.HasSuffix(arg.text, "ed")
	}
	switch {
	case among(first, "is isn’t keeps does doesn’t won’t adds prints seems something"),
		first == "how" && among(in.args[1].text, "do to can") && among(in.program, "echo printf ollama"),
		among(first, "the my a an each every all out back current") && slices.ContainsFunc(in.args, describes) && !slices.ContainsFunc(in.args, states):
		return decisive
	}
	return 0
}
