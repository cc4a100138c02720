package fakemodel_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
)

func chat(t *testing.T, server *fakemodel.Server, messages string) string {
	t.Helper()
	response, err := http.Post(server.URL+"/chat/completions", "application/json", strings.NewReader(`{"messages":[`+messages+`]}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func TestScriptThenResponder(t *testing.T) {
	const hello = `{"role":"user","content":[{"type":"text","text":"hello"},{"type":"image_url"}]}`
	server := fakemodel.Start(t, fakemodel.Text("first"))
	server.Script(fakemodel.Calls(fakemodel.Command("ls", "", true), fakemodel.Call("second", "{}")))
	for _, want := range []string{"first", "second", "run out"} {
		if got := chat(t, server, hello); !strings.Contains(got, want) {
			t.Errorf("got %s, want %q in it", got, want)
		}
	}
	server.Respond(func(r fakemodel.Request) fakemodel.Reply { return fakemodel.Text(r.Text() + " back") })
	if got := chat(t, server, hello); !strings.Contains(got, "hello back") {
		t.Errorf("the responder's reply is %s", got)
	}
	want := fakemodel.Message{Role: "user", Content: "hello", Attachments: []string{"image_url"}}
	if diff := cmp.Diff(want, server.Chats()[3].Last()); diff != "" {
		t.Error(diff)
	}
}

func TestInvalidConversationIsRefused(t *testing.T) {
	server := fakemodel.Start(t, fakemodel.Text("accepted"))
	for messages, want := range map[string]string{
		`{"role":"tool","tool_call_id":"a"}`: "answers no call",
		`{"role":"assistant","tool_calls":[{"id":"a","function":{"arguments":"{}"}}]},{"role":"user"}`: "has no result",
		`{"role":"assistant","tool_calls":[{"id":"a","function":{"arguments":"{"}}]}`:                  "not JSON",
	} {
		if got := chat(t, server, messages); !strings.Contains(got, want) {
			t.Errorf("got %s, want %q in it", got, want)
		}
	}
}
