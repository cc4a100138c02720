package provider

import (
	"encoding/json"
	"slices"
	"sync"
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
	ofCall    json.RawMessage
}

func (e *echoes) keep(model string, r *reply) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, call := range r.calls {
		if len(r.echo) > 0 || len(call.echo) > 0 {
			e.kept = append(e.kept, echo{model, call.id, string(call.arguments), r.echo, call.echo})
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

func (e *echoes) forTurn(model string, t turn) []json.RawMessage {
	if len(t.calls) == 0 {
		return nil
	}
	return e.forCall(model, t.calls[0]).ofMessage
}
