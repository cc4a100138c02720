package provider

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
)

func TestRefusalsAreExplained(t *testing.T) {
	cases := map[string]struct {
		status   int
		body     string
		sentinel error
		words    string
		attempts int
	}{
		"bad key":             {401, `{"error":{"message":"Incorrect API key provided: ` + testKey + `"}}`, nil, "rejected the API key (401: Incorrect API key provided: [key]); check MY_KEY", 1},
		"Gemini's bad key":    {400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`, nil, "check MY_KEY", 1},
		"no credit":           {402, `{"error":{"code":402,"message":"Insufficient credits"}}`, nil, "add credit", 1},
		"OpenAI's no credit":  {429, `{"error":{"code":"insufficient_quota","message":"You exceeded your current quota"}}`, nil, "add credit", 1},
		"Anthropic's credit":  {400, `{"type":"error","error":{"message":"Your credit balance is too low"}}`, nil, "add credit", 1},
		"moderation":          {403, `{"error":{"message":"flagged"}}`, nil, "did not permit", 1},
		"rate limit":          {429, `{"error":{"message":"slow down"}}`, nil, "rate limit", 3},
		"timeout":             {408, ``, nil, "Request Timeout", 3},
		"overload":            {529, `{"error":{"type":"overloaded_error","message":"Overloaded"}}`, nil, "try again shortly", 3},
		"a gateway's page":    {502, `<html><h1>oops</h1></html>`, nil, "(502: Bad Gateway)", 3},
		"escapes and length":  {400, "\x1b[2J\n" + strings.Repeat("é", 9000), nil, "reported an error", 1},
		"unknown model":       {404, `{"error":{"message":"model 'small' not found"}}`, nil, "nlsh models", 1},
		"OpenRouter's model":  {400, `{"error":{"message":"small is not a valid model ID"}}`, nil, "does not know the model small", 1},
		"wrong base URL":      {404, `404 page not found`, nil, "check the base URL", 1},
		"a web page":          {200, `<!doctype html>`, nil, "check the base URL", 1},
		"another API":         {200, `{"hello":1}`, nil, "check the base URL", 1},
		"only keep-alives":    {200, ": wait\n\n", ErrCutOff, "try again", 1},
		"200, numeric code":   {200, `{"error":{"code":402,"message":"pay"}}`, nil, "add credit", 1},
		"200, string code":    {200, `{"error":{"code":"rate_limit_exceeded","message":"wait"}}`, nil, "rate limit", 3},
		"first event":         {200, events(`{"error":{"code":400,"message":"no","metadata":{"error_type":"context_length_exceeded"}}}`), ErrContextFull, "/new", 1},
		"llama-server's full": {400, `{"error":{"message":"the request exceeds the available context size"}}`, ErrContextFull, "send less", 1},
		"Anthropic's full":    {400, `{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}`, ErrContextFull, "send less", 1},
		"Ollama's tools":      {400, `{"error":{"message":"small does not support tools"}}`, ErrNoTools, "does not take tools", 1},
		"OpenRouter's tools":  {404, `{"error":{"message":"No endpoints found that support tool use."}}`, ErrNoTools, "tools", 1},
		"llama-server's tool": {500, `{"error":{"message":"tools param requires --jinja flag"}}`, ErrNoTools, "--jinja", 1},
		"vLLM's tools":        {400, `{"object":"error","message":"\"auto\" tool choice requires --enable-auto-tool-choice"}`, ErrNoTools, "tools", 1},
		"no vision":           {404, `{"error":{"message":"No endpoints found that support image input"}}`, ErrAttachment, "vision model", 1},
		"upload too large":    {413, ``, ErrAttachment, "413", 1},
	}
	onEachWire(t, func(t *testing.T, w wire) {
		for name, tt := range cases {
			t.Run(name, func(t *testing.T) {
				client, server := connect(t, Endpoint{Service: w.service, KeyVariable: "MY_KEY"})
				server.Respond(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Status(tt.status, tt.body) })
				err := refused(t, client, []llms.MessageContent{user(llms.BinaryPart("image/png", nil))}, withShell())
				wantError(t, err, tt.sentinel, tt.words)
				equal(t, "attempts", len(server.Requests()), tt.attempts)
			})
		}
	})
}

func TestMissingKeyIsNamed(t *testing.T) {
	server := fakemodel.Start(t, fakemodel.Status(401, ""))
	wantError(t, refused(t, New(Endpoint{BaseURL: server.URL}, hideSecret), asking("hi")), nil, "needs an API key", "set NLSH_API_KEY")
}

func TestConnectionFailuresAreExplained(t *testing.T) {
	stopped, untrusted := httptest.NewServer(nil), httptest.NewTLSServer(nil)
	defer untrusted.Close()
	running := fakemodel.Start(t)
	stopped.Close()
	for name, tt := range map[string]struct {
		endpoint Endpoint
		words    string
	}{
		"not running":      {Endpoint{BaseURL: stopped.URL + "/v1?key=" + testKey}, "is not running at " + stopped.Listener.Addr().String()},
		"bad certificate":  {Endpoint{BaseURL: untrusted.URL}, "not trusted"},
		"no address":       {Endpoint{}, "is not a URL"},
		"no scheme":        {Endpoint{BaseURL: stopped.Listener.Addr().String()}, "is not a URL"},
		"a key in 2 lines": {Endpoint{BaseURL: running.URL, APIKey: testKey + "\nX: y"}, "check NLSH_API_KEY"},
	} {
		t.Run(name, func(t *testing.T) {
			client := clientOf(tt.endpoint)
			client.backoff = time.Hour // none of these is worth a retry
			wantError(t, refused(t, client, asking("hi")), nil, tt.words)
		})
	}
}

func TestNoNetworkIsExplained(t *testing.T) {
	for _, cause := range []error{&net.DNSError{Err: "no such host"}, syscall.ENETUNREACH} {
		client := clientOf(Endpoint{BaseURL: "https://models.invalid/v1"})
		client.http.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return nil, cause }}
		wantError(t, refused(t, client, asking("hi")), nil, "models.invalid", "check the network")
	}
}
