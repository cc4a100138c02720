package provider

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// maxEchoes is far more calls than one request makes, and services check only the current one.
const maxEchoes = 256

// echoes remembers the opaque fields that came with tool calls, such as signed
// reasoning, for which langchaingo's messages have no place. They go back
// untouched, and only to the model that made them.
type echoes struct {
	mu   sync.Mutex
	kept []echo
}

type echo struct {
	model, id, arguments string

	ofMessage []json.RawMessage
	reasoning string
	ofCall    json.RawMessage
}

func (e *echoes) keep(model string, r *reply) {
	reasoning := string(r.reasoning)
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, call := range r.calls {
		if len(r.echo) > 0 || reasoning != "" || len(call.echo) > 0 {
			e.kept = append(e.kept, echo{model, call.id, string(call.arguments), r.echo, reasoning, call.echo})
		}
	}
	e.kept = slices.Delete(e.kept, 0, max(0, len(e.kept)-maxEchoes))
}

func (e *echoes) forCall(model string, call answeredCall) echo {
	e.mu.Lock()
	defer e.mu.Unlock()
	var found echo
	for _, kept := range e.kept {
		if kept.model != model || kept.id != call.original.ID {
			continue
		}
		// Arguments only break ties between reused ids: the caller may have edited them.
		if found.id == "" || kept.arguments == call.original.FunctionCall.Arguments {
			found = kept
		}
	}
	return found
}

func (e *echoes) forTurn(model string, t turn) echo {
	if len(t.calls) == 0 {
		return echo{}
	}
	return e.forCall(model, t.calls[0])
}

// joinReasoning puts together the fragments in which OpenRouter streams a
// thought. Its signature covers the whole text, so fragments would be refused.
func joinReasoning(fragments []json.RawMessage) []json.RawMessage {
	var thoughts []json.RawMessage
	for len(fragments) > 0 {
		length := 1
		for length < len(fragments) && continuesThought(fragments[length-1], fragments[length]) {
			length++
		}
		thoughts, fragments = append(thoughts, joinThought(fragments[:length])), fragments[length:]
	}
	return thoughts
}

func continuesThought(earlier, later json.RawMessage) bool {
	a, b := gjson.ParseBytes(earlier), gjson.ParseBytes(later)
	kind := a.Get("type").Str
	return (kind == "reasoning.text" || kind == "reasoning.summary") && kind == b.Get("type").Str &&
		a.Get("index").Raw == b.Get("index").Raw && a.Get("signature").Str == ""
}

// joinThought gives the whole text to the last fragment, which holds the signature.
func joinThought(fragments []json.RawMessage) json.RawMessage {
	last := fragments[len(fragments)-1]
	if len(fragments) == 1 {
		return last
	}
	field := strings.TrimPrefix(gjson.GetBytes(last, "type").Str, "reasoning.")
	var text strings.Builder
	for _, fragment := range fragments {
		text.WriteString(gjson.GetBytes(fragment, field).Str)
	}
	joined, _ := sjson.SetBytes(last, field, text.String()) // fails only on a bad path
	return joined
}
