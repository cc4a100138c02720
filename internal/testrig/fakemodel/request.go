package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Request is what a client sent. The fields after Body are set for chat requests.
type Request struct {
	Path   string
	Header http.Header
	Body   []byte

	Model    string
	Stream   bool
	Messages []Message
	Tools    []string // names
}

// Message is one message of a chat request.
type Message struct {
	Role        string
	Content     string   // its text parts, joined by newlines
	Attachments []string // the types of its other parts, such as image_url
	ToolCalls   []ToolCall
	ToolCallID  string
}

// ToolCall is a call in a message or a reply.
type ToolCall struct {
	ID, Name, Arguments string
}

// Last returns the final message, or the zero Message if there is none.
func (r Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// Text returns the content of all messages, joined by newlines.
func (r Request) Text() string {
	var texts []string
	for _, message := range r.Messages {
		texts = append(texts, message.Content)
	}
	return strings.Join(texts, "\n")
}

func (r Request) isChat() bool { return strings.HasSuffix(r.Path, "/chat/completions") }

func readRequest(r *http.Request) (Request, error) {
	body, err := io.ReadAll(r.Body)
	request := Request{Path: r.URL.Path, Header: r.Header, Body: body}
	if err != nil || !request.isChat() {
		return request, err
	}
	var chat struct {
		Model    string
		Stream   bool
		Messages []wireMessage
		Tools    []struct{ Function struct{ Name string } }
	}
	if err := json.Unmarshal(body, &chat); err != nil {
		return request, err
	}
	request.Model, request.Stream = chat.Model, chat.Stream
	for _, message := range chat.Messages {
		request.Messages = append(request.Messages, message.decode())
	}
	for _, tool := range chat.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	return request, checkPairs(request.Messages)
}

type wireMessage struct {
	Role       string
	Content    json.RawMessage
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

func (w wireMessage) decode() Message {
	message := Message{Role: w.Role, ToolCallID: w.ToolCallID}
	for _, call := range w.ToolCalls {
		message.ToolCalls = append(message.ToolCalls, ToolCall{call.ID, call.Function.Name, call.Function.Arguments})
	}
	var parts []struct{ Type, Text string }
	if json.Unmarshal(w.Content, &message.Content) == nil || json.Unmarshal(w.Content, &parts) != nil {
		return message
	}
	var texts []string
	for _, part := range parts {
		if part.Type == "text" {
			texts = append(texts, part.Text)
		} else {
			message.Attachments = append(message.Attachments, part.Type)
		}
	}
	message.Content = strings.Join(texts, "\n")
	return message
}

// checkPairs wants every call to hold JSON and to be answered once, straight away.
func checkPairs(messages []Message) error {
	var open []string
	for _, message := range messages {
		if message.Role == "tool" {
			i := slices.Index(open, message.ToolCallID)
			if i < 0 {
				return fmt.Errorf("result %q answers no call", message.ToolCallID)
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range message.ToolCalls {
			if !json.Valid([]byte(call.Arguments)) {
				return fmt.Errorf("the arguments of call %q are not JSON", call.ID)
			}
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("call %q has no result", open[0])
	}
	return nil
}
