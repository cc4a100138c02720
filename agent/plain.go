package agent

import (
	"encoding/json"

	"github.com/tmc/langchaingo/llms"

	"github.com/nlsh-project/nlsh/internal/provider"
)

// The profile for models without tool calls, which are mostly small and local.

const (
	plainPrompt = `Turn the request into one shell command. Reply with JSON: ` +
		`{"command": the command, "explanation": a few words}. Do only what was asked.`

	// plainPastBytes is small because a local model reads slowly and is easily distracted.
	plainPastBytes = 2000
	plainMaxTokens = 400
)

func plainOptions() []llms.CallOption {
	return []llms.CallOption{
		llms.WithMaxTokens(plainMaxTokens),
		provider.WithSchema("proposal", json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"},`+
			`"explanation":{"type":"string"}},"required":["command","explanation"],"additionalProperties":false}`)),
	}
}

// plainReply is a proposal as a plain model is asked to write it.
func plainReply(proposal Proposal) string {
	return encode(Proposal{Command: proposal.Command, Explanation: proposal.Explanation})
}

func plainExamples() []llms.MessageContent {
	var messages []llms.MessageContent
	for _, example := range []struct{ request, command, explanation string }{
		{"show the last 5 lines of app.log", "tail -n 5 app.log", "Prints the end of app.log."},
		{"find pdf files changed in the last 3 days", "find . -type f -name '*.pdf' -mtime -3", "Searches this folder for recent PDFs."},
	} {
		messages = append(messages,
			llms.TextParts(llms.ChatMessageTypeHuman, "Request: "+example.request),
			llms.TextParts(llms.ChatMessageTypeAI, plainReply(Proposal{Command: example.command, Explanation: example.explanation})))
	}
	return messages
}
