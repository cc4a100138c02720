package analysis

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nlsh-project/nlsh/safety/internal/effect"
	"github.com/nlsh-project/nlsh/safety/internal/word"
)

var unknownOutput = word.Stream{Text: word.Unknown}

// source follows shell code in this shell.
func (sh *shell) source(code string, in word.Stream) word.Stream {
	if len(code) > MaxLength {
		sh.giveUp(fmt.Sprintf("is longer than %d KB, too long to follow", MaxLength>>10))
		return unknownOutput
	}
	sh.steps -= len(code) / 256
	file, err := sh.dialect.Parse(code)
	if err == nil && tooManyParts(file, len(code)) {
		sh.giveUp(fmt.Sprintf("has more than %d words, too many to follow", MaxParts))
		return unknownOutput
	}
	if err == nil {
		if out, followed := sh.globalAliases(file, code, in); followed {
			return out
		}
		return sh.list(file.Stmts, in)
	}
	if reason := "does not parse: " + err.Error(); sh.depth == 0 {
		sh.giveUp(reason)
	} else {
		sh.note(effect.Opaque.Because("runs code that " + reason))
	}
	// The shell may run what comes before the mistake, or read it differently.
	pieces := strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune("\n;&|(){}`", r) })
	for _, piece := range pieces[:min(len(pieces), quickItems)] {
		if file, err := sh.dialect.Parse(strings.NewReplacer(`"`, "", "'", "", "<", "", ">", "").Replace(piece[:min(len(piece), MaxParts)])); err == nil {
			sh.list(file.Stmts, in)
		}
	}
	return unknownOutput
}

func tooManyParts(file *syntax.File, length int) bool {
	if length <= MaxParts {
		return false
	}
	parts := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		if _, isPart := node.(syntax.WordPart); isPart {
			parts++
		}
		return parts <= MaxParts
	})
	return parts > MaxParts
}

func (sh *shell) list(stmts []*syntax.Stmt, in word.Stream) (out word.Stream) {
	for i, stmt := range stmts {
		out = concat(out, sh.stmt(stmt, in))
		if i == 0 && in.Fed && len(stmts) > 1 && word.Known(in.Text) {
			in.Text, in.Names = word.Unknown, false // some of it may have been read
		}
	}
	return out
}

func concat(a, b word.Stream) word.Stream {
	switch {
	case a.Text == "":
		return b
	case b.Text == "":
		return a
	case len(a.Text)+len(b.Text) > maxValue/64:
		return word.Stream{Text: word.Blur(word.Blur(a.Text) + word.Blur(b.Text))}
	}
	return word.Stream{Text: a.Text + b.Text, Names: a.Names && b.Names}
}

// vague is the output of code that may or may not run.
func vague(out word.Stream) word.Stream {
	if out.Text == "" || out.Names {
		return out
	}
	return word.Stream{Text: word.Blur(out.Text)}
}

func (sh *shell) stmt(stmt *syntax.Stmt, in word.Stream) word.Stream {
	if stmt == nil || !sh.enter() {
		return unknownOutput
	}
	defer sh.leave()
	if stmt.Background || stmt.Disown || stmt.Coprocess {
		sh = sh.fork()
		sh.forked = true
	}
	if _, simple := stmt.Cmd.(*syntax.CallExpr); sh.elsewhere != "" && (simple || len(stmt.Redirs) > 0) {
		other := sh.fork()
		other.dir, other.elsewhere, sh.elsewhere = sh.elsewhere, "", ""
		sh.guarded++
		other.redirected(stmt, in)
		out := sh.redirected(stmt, in)
		sh.guarded--
		sh.join(other)
		return vague(out)
	}
	return sh.redirected(stmt, in)
}

func (sh *shell) command(cmd syntax.Command, in word.Stream) word.Stream {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return sh.simple(cmd, in)
	case *syntax.BinaryCmd:
		return sh.binary(cmd, in)
	case *syntax.Block:
		return sh.list(cmd.Stmts, in)
	case *syntax.Subshell:
		return sh.fork().list(cmd.Stmts, in)
	case *syntax.TryClause:
		return concat(sh.list(cmd.Try.Stmts, in), sh.list(cmd.Always.Stmts, in))
	case *syntax.TimeClause:
		return sh.stmt(cmd.Stmt, in)
	case *syntax.CoprocClause:
		sh.fork().stmt(cmd.Stmt, word.Stream{Text: word.Unknown, Fed: true})
	case *syntax.IfClause:
		return sh.branch(cmd, in)
	case *syntax.CaseClause:
		return sh.cases(cmd, in)
	case *syntax.ForClause:
		return sh.forLoop(cmd, in)
	case *syntax.WhileClause:
		return sh.whileLoop(cmd, in)
	case *syntax.RepeatClause:
		sh.text(cmd.Count)
		return sh.repeat(func() word.Stream { return sh.list(cmd.Do, in) })
	case *syntax.FuncDecl:
		return sh.define(cmd, in)
	case *syntax.DeclClause:
		sh.declare(cmd)
	case *syntax.TestClause:
		sh.guarded++ // for good: what follows may depend on the test
		sh.scan(cmd)
	case *syntax.ArithmCmd, *syntax.LetClause:
		sh.scan(cmd)
	default:
		sh.giveUp("uses syntax that is not understood")
	}
	return word.Stream{}
}

// maybe follows code that might not run.
func (sh *shell) maybe(follow func() word.Stream) word.Stream {
	before := sh.fork()
	sh.guarded++
	out := follow()
	sh.guarded--
	sh.join(before)
	return vague(out)
}

// chain lists the operands of a run of one operator.
func chain(cmd *syntax.BinaryCmd) []*syntax.Stmt {
	var stmts []*syntax.Stmt
	pending := []*syntax.Stmt{cmd.Y, cmd.X}
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if inner, ok := next.Cmd.(*syntax.BinaryCmd); ok && inner.Op == cmd.Op && len(next.Redirs) == 0 {
			pending = append(pending, inner.Y, inner.X)
		} else {
			stmts = append(stmts, next)
		}
	}
	return stmts
}

func (sh *shell) binary(cmd *syntax.BinaryCmd, in word.Stream) (out word.Stream) {
	stmts := chain(cmd)
	switch cmd.Op {
	case syntax.AndStmt:
		return sh.and(stmts, in)
	case syntax.OrStmt:
		sure := sh.elsewhere == ""
		sh.guarded++
		out = sh.stmt(stmts[0], in)
		sh.guarded--
		for _, stmt := range stmts[1:] {
			out = concat(out, sh.maybe(func() word.Stream { return sh.stmt(stmt, in) }))
		}
		if sure && leaves(cmd.Y) {
			sh.elsewhere = ""
		}
		return vague(out)
	}
	for _, stmt := range stmts {
		stage := sh.fork()
		stage.forked = true
		out = stage.stmt(stmt, in)
		in = word.Stream{Text: out.Text, Names: out.Names, Fed: true}
		if stmt == stmts[len(stmts)-1] && sh.zsh() { // zsh runs the last stage itself
			sh.join(stage)
		}
	}
	return out
}

// and follows a && b && c. Each part may count on those before it, and the
// chain may end after any of them.
func (sh *shell) and(stmts []*syntax.Stmt, in word.Stream) (out word.Stream) {
	var stops []*shell
	for _, stmt := range stmts[:len(stmts)-1] {
		if sh.steps < 0 {
			break
		}
		sure := sh.elsewhere == ""
		out = concat(out, sh.stmt(stmt, in))
		stops = append(stops, sh.fork())
		if sure && !stmt.Negated && named(stmt, "cd pushd") {
			sh.elsewhere = ""
		}
	}
	out = concat(out, sh.stmt(stmts[len(stmts)-1], in))
	for _, stop := range stops {
		sh.join(stop)
	}
	return vague(out)
}

func named(stmt *syntax.Stmt, names string) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && word.Among(call.Args[0].Lit(), names)
}

func leaves(stmt *syntax.Stmt) bool {
	if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		stmt = block.Stmts[len(block.Stmts)-1]
	}
	return named(stmt, "exit")
}

func (sh *shell) branch(clause *syntax.IfClause, in word.Stream) (out word.Stream) {
	for ; clause != nil; clause = clause.Else {
		out = concat(out, sh.maybe(func() word.Stream { return sh.list(clause.Cond, in) }))
		out = concat(out, sh.maybe(func() word.Stream { return sh.list(clause.Then, in) }))
	}
	return out
}

func (sh *shell) cases(clause *syntax.CaseClause, in word.Stream) (out word.Stream) {
	sh.text(clause.Word)
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			sh.text(pattern)
		}
		out = concat(out, sh.maybe(func() word.Stream { return sh.list(item.Stmts, in) }))
	}
	return out
}
