package agent

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tmc/langchaingo/llms"

	"github.com/nlsh-project/nlsh/internal/clip"
)

const (
	defaultCommands = 10
	maxTurns        = 200
	// rememberedBytes bounds each tool result and attachment of a finished turn.
	rememberedBytes = 4 << 10
)

// Command is a command that ran, as the model is told of it.
type Command struct {
	Text   string
	Status int
	Output string
	// Private withholds the output, as for a command that takes a password.
	Private bool
}

// Turn is one request with everything that followed from it.
type Turn []llms.MessageContent

// Conversation is what the model is reminded of: earlier turns, and the latest
// commands. The zero value is empty and ready, and it is safe for concurrent use.
type Conversation struct {
	// MaxCommands is how many commands are kept, ten by default.
	MaxCommands int

	mu       sync.Mutex
	turns    []Turn
	commands []observed
}

type observed struct {
	Command
	// callID is the tool call whose result already holds the output, if any.
	callID string
}

// Observe records a command that ran outside the agent, such as a typed one.
func (c *Conversation) Observe(command Command) { c.observe(command, "") }

func (c *Conversation) observe(command Command, callID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	keep := c.MaxCommands
	if keep == 0 {
		keep = defaultCommands
	}
	c.commands = last(append(c.commands, observed{command, callID}), keep)
}

// Turns returns the finished turns, oldest first.
func (c *Conversation) Turns() []Turn {
	turns, _ := c.snapshot()
	return turns
}

// Append adds finished turns, such as those of a saved conversation.
func (c *Conversation) Append(turns ...Turn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turns = last(append(c.turns, turns...), maxTurns)
}

// Replace puts turns in place of all the finished ones, as after a summary.
func (c *Conversation) Replace(turns ...Turn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turns = last(slices.Clone(turns), maxTurns)
}

// Seen joins the outputs and tool results that a model may have been shown.
func (c *Conversation) Seen() string {
	turns, commands := c.snapshot()
	var seen strings.Builder
	for _, command := range commands {
		seen.WriteString(command.Output + "\n")
	}
	for _, result := range results(slices.Concat(turns...)) {
		seen.WriteString(result.Content + "\n")
	}
	return seen.String()
}

// Read joins what the latest turn learned from tools other than the shell.
func (c *Conversation) Read() string {
	turns, _ := c.snapshot()
	var read strings.Builder
	for _, result := range results(slices.Concat(last(turns, 1)...)) {
		if result.Name != runShell {
			read.WriteString(result.Content + "\n")
		}
	}
	return read.String()
}

func (c *Conversation) snapshot() ([]Turn, []observed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.turns), slices.Clone(c.commands)
}

func last[T any](items []T, n int) []T {
	return slices.Delete(items, 0, max(len(items)-max(n, 0), 0))
}

func results(messages []llms.MessageContent) []llms.ToolCallResponse {
	var found []llms.ToolCallResponse
	for _, message := range messages {
		for _, part := range message.Parts {
			if result, ok := part.(llms.ToolCallResponse); ok {
				found = append(found, result)
			}
		}
	}
	return found
}

// shrink returns a copy of messages with each tool result cut to limit bytes.
func shrink(messages []llms.MessageContent, limit int) []llms.MessageContent {
	shrunk := slices.Clone(messages)
	for i, message := range shrunk {
		if result, ok := message.Parts[0].(llms.ToolCallResponse); ok {
			result.Content = clip.Middle(result.Content, limit)
			shrunk[i].Parts = []llms.ContentPart{result}
		}
	}
	return shrunk
}

func describePart(part llms.ContentPart) string {
	switch part := part.(type) {
	case llms.TextContent:
		return part.Text
	case llms.ToolCall:
		return part.FunctionCall.Name + " " + part.FunctionCall.Arguments
	case llms.ToolCallResponse:
		return part.Content
	case llms.BinaryContent:
		return fmt.Sprintf("[attached: %s, %d bytes]", part.MIMEType, len(part.Data))
	default:
		return "[attachment]"
	}
}

func transcript(messages []llms.MessageContent) string {
	var text strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&text, "--- %s\n", message.Role)
		for _, part := range message.Parts {
			text.WriteString(describePart(part) + "\n")
		}
	}
	return text.String()
}

func size(messages []llms.MessageContent) int {
	total := 0
	for _, message := range messages {
		for _, part := range message.Parts {
			total += len(describePart(part)) + 16
		}
	}
	return total
}
