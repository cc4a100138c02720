package agent

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nlsh-project/nlsh/internal/host"
)

const fence = "```"

// commandIn finds the one command that a text reply offers, if it offers one.
// Prose that merely contains code offers nothing.
func (x *exchange) commandIn(text string) (Proposal, bool) {
	if x.withholds(runShell) {
		return Proposal{}, false
	}
	text = afterThought(text)
	body := unfence(text)
	if proposal, found := proposalInJSON(body); found {
		return proposal, true
	}
	if proposal, found := proposalInPlain(body); found && x.Plain && !x.isSentence(proposal.Command) {
		return proposal, true
	}
	if language, _, fenced := outerFence(text); fenced {
		return Proposal{Command: body, Done: true}, isShell(language)
	}
	if before, block, after, found := onlyBlock(text); found {
		language, code, _ := outerFence(block)
		introduced := strings.HasSuffix(before, ":") && !strings.Contains(before, "\n") || before == "" && !strings.Contains(after, "\n")
		explanation, _, _ := strings.Cut(cmp.Or(after, before), "\n")
		return Proposal{Command: code, Explanation: explanation, Done: true}, isShell(language) && (x.Plain || introduced)
	}
	body = strings.TrimPrefix(body, "$ ")
	bare := !strings.Contains(body, fence) && x.IsCommand != nil && x.IsCommand(body)
	return Proposal{Command: body, Done: true}, bare
}

// afterThought drops reasoning whose opening tag was in the server's template,
// so that only the closing one, on a line of its own, is in the reply.
func afterThought(text string) string {
	if thought, answer, found := strings.Cut(text, "\n</think>\n"); found && !strings.Contains(thought, "<think>") {
		return strings.TrimSpace(answer)
	}
	return text
}

// proposalInJSON reads a proposal, or a run_shell call, that was written as text.
func proposalInJSON(text string) (Proposal, bool) {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "<tool_call>"), "</tool_call>")
	var reply struct {
		Command     *string   `json:"command"`
		Explanation string    `json:"explanation"`
		Done        *bool     `json:"done"`
		Name        string    `json:"name"`
		Arguments   *Proposal `json:"arguments"`
	}
	switch err := json.Unmarshal([]byte(text), &reply); {
	case err != nil:
		return Proposal{}, false
	case reply.Name == runShell && reply.Arguments != nil:
		return *reply.Arguments, true
	case reply.Command == nil:
		return Proposal{}, false
	}
	return Proposal{Command: *reply.Command, Explanation: reply.Explanation, Done: reply.Done == nil || *reply.Done}, true
}

// unfence strips one outer Markdown fence, and nothing inside it.
func unfence(text string) string {
	if _, code, fenced := outerFence(text); fenced {
		return code
	}
	return strings.TrimSpace(text)
}

// outerFence reads text that is exactly one fenced block or one code span.
func outerFence(text string) (language, code string, fenced bool) {
	text = strings.TrimSpace(text)
	inner := strings.TrimLeft(text, "`")
	if strings.HasPrefix(text, "~~~") {
		inner = strings.TrimLeft(text, "~")
	}
	mark := text[:len(text)-len(inner)]
	inner, closed := strings.CutSuffix(inner, mark)
	if mark == "" || !closed {
		return "", "", false
	}
	language, code, block := strings.Cut(strings.ReplaceAll(inner, "\r\n", "\n"), "\n")
	if !block || len(mark) < len(fence) {
		return "", strings.TrimSpace(inner), !strings.Contains(inner, mark)
	}
	code = strings.TrimPrefix(strings.TrimSpace(code), "$ ")
	if strings.Contains(code, "\n"+mark) && !onlyAsText(code, mark) {
		return "", "", false
	}
	return strings.TrimSpace(language), code, true
}

// onlyAsText reports that each mark in code is held by a here-document or a
// quote, and so is part of the command rather than the end of its block.
func onlyAsText(code, mark string) bool {
	file, err := host.Bash.Parse(code)
	if err != nil {
		return false
	}
	held := 0
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Lit:
			held += strings.Count(node.Value, mark)
		case *syntax.SglQuoted:
			held += strings.Count(node.Value, mark)
		}
	}
	return held == strings.Count(code, mark)
}

// onlyBlock splits prose around its single fenced block.
func onlyBlock(text string) (before, block, after string, found bool) {
	parts := strings.Split(text, fence)
	if len(parts) != 3 {
		return "", "", "", false
	}
	return strings.TrimSpace(parts[0]), fence + parts[1] + fence, strings.TrimSpace(parts[2]), true
}

func isShell(language string) bool {
	return slices.Contains([]string{"", "sh", "bash", "zsh", "fish", "shell", "console"}, strings.ToLower(language))
}
