package program

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nlsh-project/nlsh/safety/internal/effect"
	"github.com/nlsh-project/nlsh/safety/internal/word"
)

// interpreter covers python, perl, ruby, node and their like.
func (c *call) interpreter() {
	options := "-e -E -p --eval --print"
	switch {
	case strings.HasPrefix(c.name, "py"):
		options = "-c"
		if module := c.value("-m"); module != "" {
			c.pythonModule(module)
			return
		}
	case c.name == "perl" || c.name == "ruby":
		options = "-e -E"
	case c.name == "php":
		options = "-r -R"
	}
	code, files := strings.Join(c.values(options), "\n"), c.operands
	switch {
	case c.has(options) && len(c.options) == 1 && len(files) == 0 && plainPrint(c.name, code):
	case c.has(options):
		if c.name != "perl" || c.has("-M -m -I -x -d") || !plainPerl(code) {
			c.inline(code)
		} else if slices.ContainsFunc(files, func(name string) bool { return word.Wild(name) || strings.ContainsAny(name, "|<>") }) {
			c.note(effect.Run.Because("may take a file's name for a command")) // as perl's <> does
		}
		for _, name := range files {
			c.Touch(effect.Access{Op: effect.Read, Name: name})
		}
	case len(files) > 0:
		c.runFile(files[0])
		Guess(c.World, files)
		files = files[1:]
	case c.in.Fed:
		c.runFile("-")
	default:
		c.note(effect.Run.Because("starts an interpreter"))
	}
	if c.has("-i") && options == "-e -E" {
		c.editInPlace(files, c.value("-i"))
	}
}

func (c *call) pythonModule(module string) {
	args := c.args[slices.IndexFunc(c.args, func(arg string) bool { return strings.HasSuffix(arg, module) })+1:]
	if word.Among(module, "pip json.tool http.server venv pytest black ruff mypy twine") {
		c.out = c.Run(append([]string{module}, args...), c.start)
		return
	}
	c.note(effect.Run.Because("runs the module " + module))
	Guess(c.World, append([]string{module}, args...))
}

// A substitution without /e, or a print with a pattern, holds no code unless
// it interpolates a block.
var plainPerlPattern = sync.OnceValue(func() *regexp.Regexp {
	const part = `(?:[^/\\]|\\.)*`
	const test = `(?:/` + part + `/[imsx]*|\d+)`
	const statement = `(?:(?:s|y|tr)/` + part + `/` + part + `/[gimsxdr]*|print(?: (?:if|unless) ` + test + `(?: ?\.\. ?` + test + `)?)?|chomp)`
	return regexp.MustCompile(`^\s*(?:` + statement + `\s*(?:;\s*|$))+$`)
})

// A plain print has only numbers, arithmetic, simple strings and these names in it.
var plainPrintPatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	of := func(names string) string {
		return `(?:\b(?:` + names + `|[\d.]+)\b|"[\w ,.:!-]+"|'[\w ,.:!-]+'|[-+*/%(), ])+;?$`
	}
	return map[string]*regexp.Regexp{
		"python": regexp.MustCompile(`^(?:import sys; *)?` + of(`print|len|sum|range|round|int|float|hex|bin|oct|abs|min|max|pow|chr|ord|`+
			`sys\.(?:version|version_info|path|executable|prefix|platform|maxsize)`)),
		"node": regexp.MustCompile(`^` + of(`console\.log|Math\.[a-zA-Z]+|Date\.now|process\.(?:versions?|platform|arch|execPath)`)),
		"perl": regexp.MustCompile(`^print (?:\$F\[-?\d+\],? ?)+;?$`),
	}
})

func plainPrint(program, code string) bool {
	pattern := plainPrintPatterns()[strings.TrimRight(program, "0123456789.")]
	return pattern != nil && pattern.MatchString(code)
}

func plainPerl(code string) bool {
	if plainPrint("perl", code) {
		return true
	}
	interpolates := strings.ContainsAny(code, "$@") && strings.ContainsAny(code, "{[") || strings.Contains(code, "?{") || strings.Contains(code, "*{")
	return word.Known(code) && !interpolates && plainPerlPattern().MatchString(code)
}

// The names that give inline code away, as patterns for word.Among.
const (
	deletingNames = `rmtree remove_tree removedirs unlink unlinkSync rm rmSync rm_r rm_rf rm_f rmdirSync remove_entry* remove_dir send2trash`
	deletingCalls = `os.remove File.delete Deno.remove`
	spawningNames = `system popen Popen subprocess child_process execSync spawnSync exec* spawn* shell_exec passthru qx getoutput script`
	networkNames  = `socket Socket TCPSocket fsockopen urlopen urlretrieve urllib requests httpx fetch http https HTTP LWP smtplib ftplib`
	sendingNames  = `post put POST send sendall sendmail dup2 upload`
	buildingNames = `eval b64decode atob decode_base64 base64_decode marshal pickle fromhex`
)

// inline rates code in a language that is not followed. It is never proven
// safe, and is rated higher by the names and strings in it.
func (c *call) inline(code string) {
	switch {
	case strings.Contains(code, word.Fetched):
		c.note(effect.Foreign)
	case word.Wild(code):
		c.note(effect.Opaque)
	}
	c.note(effect.Run.Because("runs inline code, which can change any file"))
	names, literals := splitCode(code)
	uses := func(patterns string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return word.Among(name, patterns) })
	}
	deletes := uses(deletingNames) || slices.ContainsFunc(strings.Fields(deletingCalls), func(call string) bool { return strings.Contains(code, call+"(") }) ||
		uses("remove") && uses("os")
	if deletes {
		c.note(effect.Discard.Because("deletes files from inline code"))
	}
	if uses(networkNames) || slices.ContainsFunc(literals, func(s string) bool { return word.Among(s, "http https net") }) {
		if c.note(effect.Fetch); uses(sendingNames) {
			c.note(effect.Send)
		}
		if uses("exec eval system pty") {
			c.note(effect.Foreign)
		}
	}
	if uses(buildingNames) && uses("eval exec system") {
		c.note(effect.Opaque)
	}
	if uses("environ ENV") || strings.Contains(code, "process.env") {
		c.note(effect.Expose.Because("reads the environment, which may hold secrets"))
	}
	if uses("fork") && uses("while") {
		c.note(effect.Wreck.Because("is a fork bomb"))
	}
	for line := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == ';' || r == '\n' }) {
		if strings.HasPrefix(strings.TrimSpace(line), "import ") { // its commas join no paths
			code = strings.Replace(code, line, "", 1)
		}
	}
	if deletes && uses("homedir home HOME") && !strings.ContainsAny(code, "+,/") {
		literals = append(literals, "~")
	}
	spawns := uses(spawningNames) || strings.Contains(code, "`")
	for _, literal := range literals {
		if literal == "~" || strings.HasPrefix(literal, "~/") {
			literal = c.Home() + literal[1:]
		}
		if first, _, _ := strings.Cut(literal, " "); spawns && Known(first) && first != literal {
			c.Eval(literal, Start{})
		} else if exists, _ := c.Stat(literal); deletes && exists && !strings.ContainsAny(code, "+,") {
			c.Touch(effect.Access{Op: effect.Delete, Name: literal, Tree: true})
		} else if strings.ContainsAny(literal, "./") && !strings.ContainsAny(literal, " \n") {
			c.Touch(effect.Access{Op: effect.Read, Name: literal})
		}
	}
	if at := slices.IndexFunc(literals, Known); spawns && at >= 0 && strings.Contains(code, "[") { // run(["rm", "-r", "x"])
		c.Run(literals[at:], Start{})
	}
}

// splitCode separates the names in code from its quoted strings.
func splitCode(code string) (names, literals []string) {
	for code != "" && len(names)+len(literals) < maxTokens {
		n := 1
		switch b := code[0]; {
		case b == '"' || b == '\'' || b == '`':
			if s := (scanner{rest: code[1:]}); s.delimited(b, false) {
				n = len(code) - len(s.rest)
				literals = append(literals, code[1:n-1])
			}
		case isNameByte(b):
			for n < len(code) && isNameByte(code[n]) {
				n++
			}
			names = append(names, code[:n])
		}
		code = code[n:]
	}
	return names, literals
}
