package analysis

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nlsh-project/nlsh/safety/internal/effect"
	"github.com/nlsh-project/nlsh/safety/internal/program"
	"github.com/nlsh-project/nlsh/safety/internal/word"
)

// trustedFolders hold the programs that the tables describe.
const trustedFolders = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /usr/local/sbin /opt/homebrew/bin /usr/local/go/bin /snap/bin"

// simple follows a simple command.
func (sh *shell) simple(cmd *syntax.CallExpr, in word.Stream) word.Stream {
	mentions := len(sh.mentions)
	words := sh.fields(cmd.Args)
	if len(words) == 0 {
		for _, a := range cmd.Assigns {
			if sh.assignment(a); a.Name != nil && !sh.BeyondRules {
				_, sh.BeyondRules = sh.scope.Var(a.Name.Value) // programs may inherit it
			}
		}
		return word.Stream{}
	}
	if words[0] == "[" || words[0] == "test" {
		sh.dropSecrets(mentions)
	}

	var env []string
	for _, a := range cmd.Assigns {
		if a.Name == nil {
			continue
		}
		defer sh.restore(a.Name.Value)()
		sh.assignment(a)
		env = append(env, a.Name.Value+"="+strings.Join(sh.lookup(a.Name.Value), " "))
	}
	if cmd.Args[0].Lit() == words[0] {
		if out, followed := sh.alias(env, words, in); followed {
			return out
		}
	}
	if out, followed := sh.function(env, words, in); followed {
		return out
	}
	return sh.run(env, words, in)
}

// restore returns a function that gives a variable its present value back.
func (sh *shell) restore(name string) func() {
	values, assigned := sh.vars[name]
	return func() {
		if delete(sh.vars, name); assigned {
			sh.set(name, values...)
		}
	}
}

// begin records a call, and makes it the parent of those that follow until end is called.
func (sh *shell) begin(call Call) (end func()) {
	call.Parent = sh.parent
	sh.parent, sh.Calls = len(sh.Calls), append(sh.Calls, call)
	return func() { sh.parent = call.Parent }
}

// run follows a builtin or a program.
func (sh *shell) run(env, words []string, in word.Stream) word.Stream {
	if len(words) == 0 || !sh.enter() {
		return unknownOutput
	}
	defer sh.leave()
	defer sh.begin(Call{Env: env, Words: words})()
	name := words[0]
	switch {
	case strings.Contains(name, word.Fetched):
		sh.note(effect.Foreign)
		return unknownOutput
	case !word.Known(path.Base(name)):
		sh.note(effect.Opaque.Because("runs a program that is chosen at run time"))
		if rest := strings.ReplaceAll(name, word.Unset, ""); rest == "" {
			sh.run(nil, words[1:], in) // as in $SUDO rm
		} else if word.Known(rest) {
			sh.run(nil, append([]string{rest}, words[1:]...), in)
		}
		return unknownOutput
	case strings.Contains(name, "/") && (!word.Among(path.Dir(name), trustedFolders) || sh.disk[name] != node{}):
		sh.script(name, words[1:], in)
		if !program.Known(path.Base(name)) {
			program.Guess(sh, words)
			return word.Stream{Text: word.Blur(in.Text)}
		}
	}
	if out, followed := sh.builtin(words, in); followed {
		return out
	}
	self, alarms := sh.parent, sh.alarms()
	out, subcommand := program.Follow(sh, words, in)
	sh.Calls[self].Subcommand = subcommand
	if in.Fed && !in.Names && sh.alarms() > alarms && len(sh.Calls) == self+1 {
		sh.BeyondRules = true // the harm may come from the input
	}
	return out
}

// alarms counts the actions rated high or worse.
func (w *walker) alarms() (n int) {
	for _, a := range w.Actions {
		if a.Level >= effect.High {
			n++
		}
	}
	return n
}

// script accounts for running a file. Only what the command itself put there is read.
func (sh *shell) script(name string, args []string, in word.Stream) {
	sh.touch(effect.Access{Op: effect.Read, Name: name, Needed: true})
	code := sh.contents(name)
	if code == word.Unknown && !strings.HasPrefix(name, "/dev/fd/") {
		sh.note(effect.Run.Because("runs " + name + ", which can change any file"))
		return
	}
	if first, _, _ := strings.Cut(code, "\n"); strings.HasPrefix(first, "#!") && !strings.HasSuffix(first, "sh") {
		sh.note(effect.Opaque.Because("runs a script that it has just written"))
		return
	}
	sh.Eval(code, program.Start{Args: args, In: in})
}

// evaluate follows code that was built from words, in this shell.
func (sh *shell) evaluate(code string, in word.Stream) word.Stream {
	switch {
	case strings.Contains(code, word.Fetched):
		sh.note(effect.Foreign)
	case word.Wild(code):
		sh.note(effect.Opaque)
	case word.Selection(code):
		sh.note(effect.Action{Level: effect.Medium, Traits: effect.BeyondRules, Reason: "builds code from file names, which could hold commands"})
	}
	if word.Wild(code) {
		defer sh.forget()
		if strings.TrimSpace(word.Show(code)) == "…" {
			return unknownOutput
		}
	}
	return sh.source(code, in)
}

// A function is one that the command defines.
type function struct {
	body   *syntax.Stmt
	name   string
	called bool
}

func (sh *shell) define(decl *syntax.FuncDecl, in word.Stream) word.Stream {
	names := decl.Names
	if decl.Name != nil {
		names = []*syntax.Lit{decl.Name}
	}
	if len(names) == 0 { // zsh runs an anonymous function at once
		return sh.invoke(decl.Body, sh.fields(decl.Args), in)
	}
	if sh.functions == nil {
		sh.functions = map[string]*function{}
	}
	for _, name := range names {
		f := &function{body: decl.Body, name: name.Value}
		sh.functions[name.Value], sh.uncalled = f, append(sh.uncalled, f)
	}
	sh.BeyondRules = true
	return word.Stream{}
}

// followUncalled rates the functions that were only defined, since the shell
// calls some by itself, such as precmd.
func (sh *shell) followUncalled() {
	sh.guarded++
	for i := 0; i < len(sh.uncalled) && sh.steps > 0; i++ {
		if f := sh.uncalled[i]; !f.called {
			sh.note(effect.Setting.Because("defines the function " + f.name))
			later := sh.fork()
			later.functions = map[string]*function{f.name: f}
			later.function(nil, []string{f.name, word.Unknown}, word.Stream{})
		}
	}
}

func (sh *shell) invoke(body *syntax.Stmt, args []string, in word.Stream) word.Stream {
	defer sh.restore("@")()
	before := sh.fork()
	sh.set("@", args...)
	out := sh.catchJumps(func() word.Stream { return sh.stmt(body, in) })
	sh.join(before) // its variables may be local
	return out
}

func (sh *shell) function(env, words []string, in word.Stream) (out word.Stream, followed bool) {
	name := words[0]
	f, ours := sh.functions[name]
	if !ours {
		source, defined := "", false
		if sh.interactive {
			source, defined = sh.scope.Function(name)
		}
		if !defined {
			return out, false
		}
		f = &function{}
		if file, err := sh.dialect.Parse(source); err == nil && len(file.Stmts) == 1 {
			if decl, ok := file.Stmts[0].Cmd.(*syntax.FuncDecl); ok {
				f.body = decl.Body
			}
		}
		if f.body == nil {
			sh.note(effect.Opaque.Because("runs the function " + name + ", which does not parse"))
			return out, false
		}
	}
	if slices.Contains(sh.active, name+"()") {
		if sh.forked && ours {
			sh.note(effect.Wreck.Because("is a fork bomb: " + name + " starts copies of itself without end"))
		}
		sh.note(effect.Run.Because("runs the function " + name + ", which calls itself"))
		return unknownOutput, true
	}
	f.called = true
	if ours && program.Known(name) {
		sh.fork().run(env, words, in) // the definition may have been skipped or unset
	}
	defer sh.begin(Call{Env: env, Words: words, Defined: true})()
	defer sh.activate(name + "()")()
	forked := sh.forked
	sh.forked = forked && len(sh.active) > 1
	out = sh.invoke(f.body, words[1:], in)
	sh.forked = forked
	return out, true
}

func (w *walker) activate(name string) (done func()) {
	w.active = append(w.active, name)
	return func() { w.active = w.active[:len(w.active)-1] }
}

func (sh *shell) alias(env, words []string, in word.Stream) (out word.Stream, followed bool) {
	code, rest := "", words
	for sh.interactive && len(rest) > 0 && !slices.Contains(sh.active, rest[0]) {
		text, defined := sh.scope.Alias(rest[0])
		if !defined {
			break
		}
		defer sh.activate(rest[0])()
		code, rest = code+text, rest[1:]
		if !strings.HasSuffix(text, " ") { // a trailing blank expands the next word too
			break
		}
	}
	if len(rest) == len(words) {
		return out, false
	}
	defer sh.begin(Call{Env: env, Words: words, Defined: true})()
	if len(rest) > 0 {
		const arguments = "nlsh_arguments"
		defer sh.restore(arguments)()
		sh.set(arguments, rest...)
		code += ` "${` + arguments + `[@]}"`
	}
	return sh.source(code, in), true
}
