// Package programs knows the names that can start a command: those that one
// shell can run now, and those that people run often whether or not this
// machine has them.
package programs

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/internal/spelling"
)

// Each list is words with a space on both sides, so that has can search it.
const (
	commonBuiltins = " . : [ alias bg break builtin cd command continue declare dirs disown echo enable eval exec exit export false fc fg " +
		"getopts hash history jobs kill let local logout popd printf pushd pwd read readonly return set shift source suspend test " +
		"times trap true type typeset ulimit umask unalias unset wait "
	bashBuiltins = " bind caller compgen complete compopt help mapfile readarray shopt "
	zshBuiltins  = " autoload bindkey bye chdir disable emulate float functions integer limit nocorrect noglob print r rehash repeat " +
		"sched setopt unfunction unhash unlimit unsetopt vared whence where which zcompile zle zmodload zparseopts zstyle "

	// everyday are typed so often that a near miss is most likely one of them.
	everyday = " apt awk bash brew cargo cat cd chmod chown clear cp curl df diff docker du echo exit export find git go grep head history " +
		"htop kill kubectl less ls make man mkdir mv nano node npm ping pip ps pwd python python3 rm rsync sed sort source ssh sudo " +
		"systemctl tail tar terraform tmux top touch unzip vim wget which yarn "
)

func has(list, word string) bool {
	return !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

func builtins(dialect host.Dialect) string {
	if dialect == host.Zsh {
		return zshBuiltins
	}
	return bashBuiltins
}

// UserDefined reports whether name is one of the shell's aliases or functions.
func UserDefined(scope host.Scope, name string) bool {
	if _, defined := scope.Alias(name); defined {
		return true
	}
	_, functions := scope.Defined() // unlike Function, this need not ask the shell
	_, defined := slices.BinarySearch(functions, name)
	return defined
}

// Builtin reports whether name is one of the shell's keywords or builtins.
func Builtin(dialect host.Dialect, name string) bool {
	return syntax.IsKeyword(name) || has(commonBuiltins, name) || has(builtins(dialect), name)
}

// Available reports whether the shell knows name, as a keyword, builtin, alias,
// function or program.
func Available(scope host.Scope, name string) bool {
	if Builtin(scope.Dialect(), name) || UserDefined(scope, name) {
		return true
	}
	searchPath, _ := scope.Var("PATH")
	_, found := scope.Host().LookPath(name, searchPath)
	return found
}

//go:embed known.txt
var knownText string

// WellKnown reports whether name is a widely used program.
func WellKnown(name string) bool {
	return has(everyday, name) || has(knownNames(), name) || Subcommands(name) != nil
}

var knownNames = sync.OnceValue(func() string { return " " + strings.ReplaceAll(knownText, "\n", " ") })

//go:embed subcommands.txt
var subcommandText string

// Subcommands lists a tool's usual subcommands, or is nil. Plug-ins, aliases
// and newer versions may add others. The slice must not be changed.
func Subcommands(name string) []string { return subcommands()[name] }

var subcommands = sync.OnceValue(func() map[string][]string {
	tools := make(map[string][]string)
	for line := range strings.Lines(subcommandText) {
		names, verbs, _ := strings.Cut(line, ":")
		list := strings.Fields(verbs)
		for name := range strings.FieldsSeq(names) {
			tools[name] = list
		}
	}
	return tools
})

// NearestEveryday returns the everyday command, installed or not, that name is
// one slip away from.
func NearestEveryday(name string) (string, bool) {
	return spelling.Within(1, name, strings.Fields(everyday))
}

// Nearest returns the available command that name is most likely a slip for.
func Nearest(scope host.Scope, name string) (string, bool) {
	if meant, ok := NearestEveryday(name); ok && Available(scope, meant) {
		return meant, true
	}
	searchPath, _ := scope.Var("PATH")
	aliases, functions := scope.Defined()
	names := slices.Concat(scope.Host().Programs(searchPath), aliases, functions, strings.Fields(commonBuiltins+builtins(scope.Dialect())))
	edits := 1
	if len(name) >= 8 { // among thousands of names, two edits match a shorter one by chance
		edits = 2
	}
	if len(name) < 3 {
		edits = 0
	}
	return spelling.Within(edits, name, names)
}
