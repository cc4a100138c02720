package analysis

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nlsh-project/nlsh/safety/internal/effect"
	"github.com/nlsh-project/nlsh/safety/internal/program"
	"github.com/nlsh-project/nlsh/safety/internal/word"
)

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

// globalAliases follows code with zsh's global aliases written out, if it uses
// any. They may hold operators, so the result is parsed anew.
func (sh *shell) globalAliases(file *syntax.File, code string, in word.Stream) (out word.Stream, followed bool) {
	if !sh.interactive || !sh.zsh() {
		return out, false
	}
	aliases := sh.scope.GlobalAliases()
	var uses []*syntax.Word
	for node := range syntax.Preorder(file) {
		if w, isWord := node.(*syntax.Word); isWord {
			if _, defined := aliases[w.Lit()]; defined && !slices.Contains(sh.active, w.Lit()) {
				uses = append(uses, w)
			}
		}
	}
	if len(uses) == 0 {
		return out, false
	}
	slices.SortFunc(uses, func(a, b *syntax.Word) int { return cmp.Compare(a.Pos().Offset(), b.Pos().Offset()) })
	var expanded strings.Builder
	var done uint
	for _, w := range uses {
		expanded.WriteString(code[done:w.Pos().Offset()] + aliases[w.Lit()])
		done = w.End().Offset()
		defer sh.activate(w.Lit())()
	}
	return sh.source(expanded.String()+code[done:], in), true
}
