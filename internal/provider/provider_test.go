package provider

import (
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
)

func TestCall(t *testing.T) {
	server := fakemodel.Start(t, fakemodel.Text("<think>a</think> hello"))
	got, err := New(Endpoint{BaseURL: server.URL}, func(s string) string { return s }).Call(t.Context(), "hi")
	if got != "hello" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
