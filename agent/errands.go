package agent

import (
	"context"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/nlsh-project/nlsh/internal/clip"
)

// Errands are single model calls that run nothing and leave no turn behind.

// Suggest asks whether one command obviously follows from the latest. It
// returns an empty Proposal when none does.
func (a *Agent) Suggest(ctx context.Context) (Proposal, error) {
	quiet := Agent{
		Model: a.Model, Scope: a.Scope, Conversation: a.Conversation, Instructions: a.Instructions,
		Plain: a.Plain, ContextTokens: a.ContextTokens,
	}
	reply, err := quiet.begin(Request{Text: "If one follow-up command is clearly the next step after the last command, " +
		"propose it, with the reason as its explanation. Usually none is: then propose nothing."}).next(ctx)
	if err != nil || len(reply.ToolCalls) == 0 || reply.ToolCalls[0].FunctionCall.Name != runShell {
		return Proposal{}, err
	}
	proposal, _ := proposalInJSON(reply.ToolCalls[0].FunctionCall.Arguments)
	proposal.Command = unfence(proposal.Command)
	if checkCommand(proposal.Command) != nil {
		return Proposal{}, nil
	}
	return proposal, nil
}

// Explain describes a command part by part, to Answer.
func (a *Agent) Explain(ctx context.Context, command string) error {
	fresh := *a
	fresh.Conversation = nil
	_, err := fresh.errand(ctx, "Describe this command part by part, as a short list. Mention anything it changes or destroys.\n"+command)
	return err
}

// Comment returns a remark on the latest command, or "" when there is nothing to say.
func (a *Agent) Comment(ctx context.Context) (string, error) {
	quiet := *a
	quiet.Answer = nil
	comment, err := quiet.errand(ctx, "In one or two sentences, point out anything notable about the last command "+
		"or its output. If there is nothing, reply NOTHING.")
	if strings.EqualFold(strings.Trim(comment, ". "), "nothing") {
		return "", err
	}
	return comment, err
}

// Summarize condenses the Conversation's turns into a few lines.
func (a *Agent) Summarize(ctx context.Context) (string, error) {
	x := a.begin(Request{})
	var messages []llms.MessageContent
	for _, turn := range x.turns {
		messages = append(messages, shrink(turn, 400)...)
	}
	fresh := *a
	fresh.Conversation, fresh.Answer = nil, nil
	return fresh.errand(ctx, "Summarise this conversation in a few lines, keeping the goals, decisions, names and paths.\n"+
		clip.Middle(transcript(messages), x.budget*3/4))
}

// Crowded reports that older turns no longer fit in a request.
func (a *Agent) Crowded() bool {
	x := a.begin(Request{})
	total := 0
	for _, turn := range x.turns {
		total += size(turn)
	}
	return len(x.turns) > 2 && total > min(x.budget, maxPastBytes)/2
}

func (a *Agent) errand(ctx context.Context, text string) (string, error) {
	x := a.begin(Request{Text: text})
	x.chat = true
	reply, err := x.next(ctx)
	if err != nil {
		return "", err
	}
	x.say(reply.Content)
	return reply.Content, nil
}
