package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/nlsh-project/nlsh/internal/clip"
	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/internal/provider"
)

// proseBytes is how much text must arrive before it is taken for prose rather
// than a command.
const proseBytes = 240

var errEmptyReply = errors.New("the model gave an empty reply; try again, or try another model")

// exchange is one request in progress.
type exchange struct {
	*Agent
	request Request
	scope   host.Scope
	memory  *Conversation
	// turns and commands are the conversation as it stood at the start.
	turns    []Turn
	commands []observed

	chat      bool
	budget    int                   // bytes that a request to the model may hold
	steps     []llms.MessageContent // replies and tool results so far
	succeeded bool                  // the latest step was a command that ran well
	mistakes  int                   // unusable tool calls in a row
	answer    io.WriteCloser        // open while a reply is being streamed
	streamed  bool                  // the latest reply has been shown already
}

func (a *Agent) begin(request Request) *exchange {
	x := &exchange{Agent: a, request: request, scope: host.OrProcess(a.Scope), memory: a.Conversation}
	if x.memory == nil {
		x.memory = &Conversation{}
	}
	x.turns, x.commands = x.memory.snapshot()
	// Three bytes a token is cautious for code, and a quarter is left for the reply.
	x.budget = cmp.Or(a.ContextTokens, defaultContextTokens) * 3 * 3 / 4
	return x
}

// next gets the model's next reply. A command in a text reply comes back as a
// run_shell call, so models without tools take the same path as the others.
func (x *exchange) next(ctx context.Context) (*llms.ContentChoice, error) {
	reply, err := x.generate(ctx)
	if errors.Is(err, provider.ErrNoTools) && !x.Plain {
		x.Plain = true
		reply, err = x.generate(ctx)
	}
	if errors.Is(err, provider.ErrContextFull) {
		x.budget = min(x.budget, size(x.messages())) / 2
		reply, err = x.generate(ctx)
	}
	if err != nil {
		return nil, err
	}
	reply.Content = strings.TrimSpace(reply.Content)
	switch {
	case x.chat:
		reply.ToolCalls = nil
	case len(reply.ToolCalls) == 0 && !x.succeeded && !x.streamed:
		if proposal, found := x.commandIn(reply.Content); found {
			reply = asCall(proposal)
		}
	}
	if reply.Content == "" && len(reply.ToolCalls) == 0 && !x.succeeded {
		return nil, errEmptyReply
	}
	return reply, nil
}

func asCall(proposal Proposal) *llms.ContentChoice {
	if strings.TrimSpace(proposal.Command) == "" {
		return &llms.ContentChoice{Content: proposal.Explanation}
	}
	return &llms.ContentChoice{ToolCalls: []llms.ToolCall{{
		ID:           "call_" + rand.Text()[:12],
		Type:         "function",
		FunctionCall: &llms.FunctionCall{Name: runShell, Arguments: encode(proposal)},
	}}}
}

func encode(proposal Proposal) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // a small model would copy \u0026 into its commands
	_ = encoder.Encode(proposal) // strings and a bool always encode
	return strings.TrimSpace(text.String())
}

func (x *exchange) generate(ctx context.Context) (*llms.ContentChoice, error) {
	var held strings.Builder
	x.streamed = false
	options := append(x.callOptions(), llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
		return x.stream(&held, chunk)
	}))
	response, err := x.Model.GenerateContent(ctx, x.messages(), options...)
	if x.answer != nil {
		err = cmp.Or(err, x.answer.Close())
		x.answer = nil
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	// Some models give a choice for each block of one reply.
	reply := &llms.ContentChoice{}
	for _, choice := range response.Choices {
		if choice.StopReason == "length" || choice.StopReason == "max_tokens" {
			return nil, provider.ErrCutOff
		}
		reply.Content += choice.Content
		reply.ToolCalls = append(reply.ToolCalls, choice.ToolCalls...)
	}
	return reply, nil
}

func (x *exchange) callOptions() []llms.CallOption {
	switch {
	case x.chat:
		return nil
	case x.Plain:
		return plainOptions()
	default:
		return []llms.CallOption{llms.WithTools(x.definitions())}
	}
}

// stream shows text as it arrives, once it is clear that it is prose.
func (x *exchange) stream(held *strings.Builder, chunk []byte) error {
	if x.answer != nil {
		_, err := x.answer.Write(chunk)
		return err
	}
	held.Write(chunk)
	text := strings.TrimLeft(held.String(), " \r\n")
	if x.Answer == nil || text == "" || !x.chat && !x.isProse(text) {
		return nil
	}
	x.answer, x.streamed = x.Answer(), true
	_, err := io.WriteString(x.answer, text)
	return err
}

func (x *exchange) isProse(text string) bool {
	if !x.Eager || x.Plain || len(text) < proseBytes {
		return false
	}
	start := text[:proseBytes]
	return !strings.ContainsAny(start, "{|$<") && !strings.Contains(start, fence) && strings.Contains(start, ". ")
}

// say ends the request with an answer.
func (x *exchange) say(text string) {
	if text == "" {
		return
	}
	x.steps = append(x.steps, llms.TextParts(llms.ChatMessageTypeAI, text))
	if x.Answer != nil && !x.streamed {
		answer := x.Answer()
		defer answer.Close()
		fmt.Fprint(answer, text)
	}
}

// remember adds the exchange to the conversation, unless nothing came of it.
func (x *exchange) remember() {
	if len(x.steps) == 0 {
		return
	}
	var asked []string
	for _, part := range x.request.Attachments {
		asked = append(asked, clip.Middle(describePart(part), x.budget/2))
	}
	opening := llms.TextParts(llms.ChatMessageTypeHuman, strings.Join(append(asked, x.request.Text), "\n\n"))
	x.memory.Append(slices.Concat(Turn{opening}, shrink(x.steps, rememberedBytes)))
}
