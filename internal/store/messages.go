package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
)

// Role is who a message is from.
type Role string

// The roles in a conversation.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one message of a conversation.
type Message struct {
	Role      Role       `json:"role"`
	Text      string     `json:"text,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	// A tool's result names the call that it answers.
	ToolCallID string `json:"tool_call_id,omitempty"`
	ToolName   string `json:"tool_name,omitempty"`
}

// ToolCall is a model's request to use a tool.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // JSON, as the model wrote it
}

const messageVersion = 1

type storedMessage struct {
	Version int `json:"v"`
	Message
}

// encode redacts a message and returns it as it is stored. Call IDs are kept as
// they are: they look like tokens, and a service wants them back unchanged.
func (s *Store) encode(m Message) string {
	calls := make([]ToolCall, len(m.ToolCalls))
	for i, call := range m.ToolCalls {
		calls[i] = ToolCall{ID: call.ID, Name: s.redact(call.Name), Arguments: s.redactJSON(call.Arguments)}
	}
	m.Text, m.ToolName, m.ToolCalls = s.redact(m.Text), s.redact(m.ToolName), calls
	body, _ := json.Marshal(storedMessage{messageVersion, m}) // strings always encode
	return string(body)
}

// redactJSON redacts each string on its own, since escapes could disguise a
// secret, and then the whole, since a key may be all that marks its value.
func (s *Store) redactJSON(source string) string {
	if !json.Valid([]byte(source)) {
		return s.redact(source)
	}
	var out strings.Builder
	decoder, done := json.NewDecoder(strings.NewReader(source)), 0
	decoder.UseNumber()
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			break // the end, as the source is valid
		}
		if text, ok := token.(string); ok {
			if redacted := s.redact(text); redacted != text {
				quoted, _ := json.Marshal(redacted)
				out.WriteString(source[done : from+strings.IndexByte(source[from:], '"')])
				out.Write(quoted)
				done = int(decoder.InputOffset())
			}
		}
	}
	if whole := s.redact(out.String() + source[done:]); json.Valid([]byte(whole)) {
		return whole
	}
	return "{}" // a service refuses a conversation with broken arguments in it
}

func scanMessage(rows *sql.Rows) (Message, error) {
	var body sql.RawBytes
	if err := rows.Scan(&body); err != nil {
		return Message{}, err
	}
	var stored storedMessage
	if err := json.Unmarshal(body, &stored); err != nil {
		return Message{}, fmt.Errorf("a saved message is unreadable; start a new conversation: %w", err)
	}
	if stored.Version > messageVersion {
		return Message{}, fmt.Errorf("the conversation was %w; upgrade nlsh to resume it", ErrNewer)
	}
	return stored.Message, nil
}
