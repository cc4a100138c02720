package provider

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
	"github.com/nlsh-project/nlsh/internal/testrig/poll"
)

func TestRetryBeforeAnyOutput(t *testing.T) {
	onEachWire(t, func(t *testing.T, w wire) {
		client, _ := connect(t, Endpoint{Service: w.service}, fakemodel.Status(503, ""), fakemodel.Raw(w.failure), w.says("ok"))
		equal(t, "content", generate(t, client, asking("hi")).Content, "ok")
		equal(t, "calls", client.Usage().Calls, 1)
	})
}

func TestRetryWhenTheServerHangsUp(t *testing.T) {
	var answered atomic.Bool
	model := fakemodel.New(fakemodel.Text("ok"))
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !answered.Swap(true) {
			panic(http.ErrAbortHandler)
		}
		model.ServeHTTP(w, r)
	})
	equal(t, "content", generate(t, client, asking("hi")).Content, "ok")
}

func serve(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return clientOf(Endpoint{BaseURL: server.URL + "/v1/"})
}

// inMemory is a transport with no socket, so that a test can run on a fake clock.
type inMemory func(*http.Request) *http.Response

func (f inMemory) RoundTrip(request *http.Request) (*http.Response, error) { return f(request), nil }

func clientInMemory(respond inMemory) *Client {
	client := clientOf(Endpoint{BaseURL: "http://models.invalid"})
	client.http.Transport = respond
	return client
}

func TestRetryAfter(t *testing.T) {
	for header, tt := range map[string]struct {
		waited time.Duration
		words  string
	}{
		"7":                             {14 * time.Second, "try again in 7s"},
		"Sat, 01 Jan 2000 00:00:09 GMT": {9 * time.Second, "try again shortly"}, // the fake clock starts at midnight
		"3600":                          {0, "try again in 1h"},
	} {
		synctest.Test(t, func(t *testing.T) {
			client := clientInMemory(func(*http.Request) *http.Response {
				return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {header}}, Body: http.NoBody}
			})
			start := time.Now()
			wantError(t, refused(t, client, asking("hi")), nil, tt.words)
			equal(t, "wait for "+header, time.Since(start).Round(time.Second), tt.waited)
		})
	}
}

func TestTimeouts(t *testing.T) {
	w := chatWire()
	for name, tt := range map[string]struct {
		pieces   []string // one every 50 seconds
		waited   time.Duration
		sentinel error
	}{
		"no first token":           {nil, 3 * time.Minute, nil},
		"keep-alives do not count": {[]string{": a\n\n", ": b\n\n"}, 3 * time.Minute, nil},
		"idle after a slow reply":  {[]string{": a\n\n", w.text("a"), w.text("b"), w.text("c"), w.text("d")}, 250*time.Second + time.Minute, ErrCutOff},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client := clientInMemory(func(request *http.Request) *http.Response {
					body, stream := io.Pipe()
					context.AfterFunc(request.Context(), func() { stream.CloseWithError(context.Canceled) })
					for i, piece := range tt.pieces {
						time.AfterFunc(time.Duration(i+1)*50*time.Second, func() { _, _ = io.WriteString(stream, piece) })
					}
					return &http.Response{StatusCode: http.StatusOK, Body: body}
				})
				start := time.Now()
				wantError(t, refused(t, client, asking("hi")), tt.sentinel, "timed out")
				equal(t, "wait", time.Since(start), tt.waited)
			})
		})
	}
}

func TestCancelClosesTheConnection(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var closed atomic.Bool
	model := fakemodel.New()
	model.Respond(func(fakemodel.Request) fakemodel.Reply { cancel(); return fakemodel.Stall() })
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		model.ServeHTTP(w, r)
		closed.Store(true)
	})
	_, err := client.Call(ctx, "hi")
	wantError(t, err, context.Canceled)
	poll.Until(t, "the server to see the connection close", closed.Load)
}

func TestOnlyTheEndpointsKeyIsSent(t *testing.T) {
	elsewhere := fakemodel.Start(t)
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_API_KEY"} {
		t.Setenv(name, "ambient")
	}
	t.Setenv("OPENAI_BASE_URL", elsewhere.URL)
	t.Setenv("ANTHROPIC_BASE_URL", elsewhere.URL)
	onEachWire(t, func(t *testing.T, w wire) {
		for _, key := range []string{"", testKey} {
			server := fakemodel.Start(t, w.says("ok"))
			generate(t, New(Endpoint{Service: w.service, BaseURL: server.URL, APIKey: key + "\r\n", Headers: map[string]string{"x-team": "a"}}, hideSecret), asking("hi"))

			want := http.Header{"User-Agent": {"nlsh"}, "Content-Type": {jsonType}, "Accept-Encoding": {"gzip"}, "X-Team": {"a"}}
			if w.service == Anthropic {
				want["X-Api-Key"], want["Anthropic-Version"] = []string{key}, []string{"2023-06-01"}
			} else if key != "" {
				want.Set("Authorization", "Bearer "+key)
			}
			got := server.Requests()[0].Header
			got.Del("Content-Length")
			equal(t, "headers", got, want)
		}
	})
	equal(t, "requests elsewhere", len(elsewhere.Requests()), 0)
}

func TestRedirects(t *testing.T) {
	onEachWire(t, func(t *testing.T, w wire) {
		elsewhere := fakemodel.Start(t, w.says("leaked"))
		redirect := fakemodel.Status(http.StatusTemporaryRedirect, "")
		client, _ := connect(t, Endpoint{Service: w.service},
			redirect.WithHeader("Location", elsewhere.URL), redirect.WithHeader("Location", "/moved"), w.says("ok"))
		wantError(t, refused(t, client, asking("hi")), nil, "redirected", elsewhere.URL)
		equal(t, "requests elsewhere", len(elsewhere.Requests()), 0)
		equal(t, "content from the same server", generate(t, client, asking("hi")).Content, "ok")
	})
}

func TestLoopbackIsNeverProxied(t *testing.T) {
	for host, local := range map[string]bool{
		"127.0.0.1": true, "127.8.8.8:1": true, "[::1]:1": true, "0.0.0.0:1": true, "LocalHost": true, "a.localhost": true,
		"localhost.invalid": false, "192.0.2.1": false,
	} {
		client := clientOf(Endpoint{BaseURL: "http://" + host}) // makes no request
		equal(t, host+" is local", client.Local(), local)
		equal(t, host+" ignores proxies", client.http.Transport.(*http.Transport).Proxy == nil, local)
	}
}

func TestWake(t *testing.T) {
	wakeErr := errors.New("ollama would not start")
	client, server := connect(t, Endpoint{Wake: func(context.Context) error { return wakeErr }}, fakemodel.Text("ok"))
	equal(t, "is Wake's error", errors.Is(refused(t, client, asking("hi")), wakeErr), true)
	equal(t, "requests", len(server.Requests()), 0)

	wakeErr = nil
	equal(t, "content", generate(t, client, asking("hi")).Content, "ok")
}

func BenchmarkGenerate(b *testing.B) {
	model := fakemodel.New()
	model.Respond(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Command("ls -l", "Lists files.", true) })
	server := httptest.NewServer(model)
	defer server.Close()
	client, messages := clientOf(Endpoint{BaseURL: server.URL}), asking(strings.Repeat("context ", 500))
	for b.Loop() {
		if _, err := client.GenerateContent(b.Context(), messages, withShell()); err != nil {
			b.Fatal(err)
		}
	}
}
