package analysis

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nlsh-project/nlsh/safety/internal/effect"
	"github.com/nlsh-project/nlsh/safety/internal/place"
	"github.com/nlsh-project/nlsh/safety/internal/word"
)

// An output is a file that a redirection writes.
type output struct {
	path   string
	mode   effect.Mode
	stdout bool
}

// redirected follows a statement with its redirections.
func (sh *shell) redirected(stmt *syntax.Stmt, in word.Stream) word.Stream {
	if len(stmt.Redirs) == 0 {
		return sh.command(stmt.Cmd, in)
	}
	var outputs []output
	diverted := false
	firstFile := len(sh.Effects.Files)
	for _, r := range stmt.Redirs {
		stdout := r.N == nil || r.N.Value == "1"
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			in = word.Stream{Text: sh.document(r), Fed: true}
		case syntax.WordHdoc:
			in = word.Stream{Text: sh.text(r.Word) + "\n", Fed: true}
		case syntax.RdrIn:
			for _, name := range sh.fields([]*syntax.Word{r.Word}) {
				sh.touch(effect.Access{Op: effect.Read, Name: name, Needed: true})
				in = word.Stream{Text: sh.contents(name), Fed: name != "/dev/null"}
				in.Names = word.Selection(in.Text) || sh.disk[name].names
			}
		case syntax.DplIn:
			sh.text(r.Word)
			in = word.Stream{Text: word.Unknown, Fed: true}
		default:
			diverted = diverted || stdout
			outputs = append(outputs, sh.open(r, stdout)...)
		}
	}

	out := sh.command(stmt.Cmd, in)
	for _, o := range outputs {
		content := word.Unknown
		if o.stdout && o.mode == effect.Replace {
			content = out.Text
		} else if o.stdout {
			content = word.Blur(out.Text)
		}
		read := slices.Contains(sh.Effects.Files[firstFile:], effect.File{Op: effect.Read, Path: o.path})
		if o.mode == effect.Replace && (read || strings.TrimSpace(content) == "") {
			sh.judge(effect.Access{Op: effect.Write, Mode: effect.Empty}, o.path)
		}
		if !place.Sink(o.path) && !sh.remote && !sh.stat(o.path).folder {
			sh.disk.put(o.path, node{content: content})
		}
	}
	if diverted {
		return vague(out)
	}
	return out
}

// open records the files that an output redirection writes.
func (sh *shell) open(r *syntax.Redirect, stdout bool) (outputs []output) {
	mode := effect.Replace
	if op := r.Op.String(); strings.Contains(op, ">>") || op == "<>" {
		mode = effect.Append
	}
	for _, name := range sh.fields([]*syntax.Word{r.Word}) {
		if r.Op == syntax.DplOut && name != "" && strings.Trim(name, "0123456789-") == "" {
			continue
		}
		o := output{sh.abs(name), mode, stdout}
		if !place.Sink(o.path) {
			sh.BeyondRules = true
			sh.touch(effect.Access{Op: effect.Write, Mode: mode, Name: name})
			outputs = append(outputs, o)
		}
	}
	return outputs
}

// document expands a here-document.
func (sh *shell) document(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit()
	}
	return sh.text(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: r.Hdoc.Parts}}})
}
