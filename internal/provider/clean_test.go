package provider

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tmc/langchaingo/llms"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
)

func TestNoSecretLeaves(t *testing.T) {
	const text = "a\xff " + secret + " " + testKey
	onEachWire(t, func(t *testing.T, w wire) {
		var log strings.Builder
		client, server := connect(t, Endpoint{
			Service: w.service, EmbeddingModel: "e", VoiceModel: "v", SpeechModel: "s",
			Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		}, fakemodel.Raw(w.text(secret)+w.call(0, "z", `{"command":"`+secret+`"}`)+w.end).WithHeader("X-Generation-Id", "gen-7"))
		server.Transcripts("ok")

		generate(t, client, []llms.MessageContent{
			llms.TextParts(llms.ChatMessageTypeSystem, text), user(llms.TextPart(text)), llms.TextParts(llms.ChatMessageTypeAI, text),
			calling(shellCall("a", `{"x":["`+secret+`"],"y":"\u0068unter2"}`), shellCall("b", `{"`+text)), result("a", text), result("stray", text),
		}, llms.WithTools([]llms.Tool{{Function: &llms.FunctionDefinition{Name: "t", Description: text, Parameters: map[string]string{"default": text}}}}))
		_, embedErr := client.Embed(t.Context(), []string{text})
		_, transcribeErr := client.Transcribe(t.Context(), []byte("audio"), "wav", Hint{text, text})
		_, speakErr := client.Speak(t.Context(), text)
		equal(t, "errors", []error{embedErr, transcribeErr, speakErr}, []error{nil, nil, nil})

		outputs := map[string]string{"the log": log.String()}
		for _, request := range server.Requests() {
			outputs[request.Path] = string(request.Body)
		}
		equal(t, "outputs", len(outputs), 5)
		for name, output := range outputs {
			if mentions(output, "unter2", testKey) || !strings.Contains(output, "secret") || !utf8.ValidString(output) {
				t.Errorf("%s holds %q", name, output)
			}
		}
		equal(t, "logged the generation", strings.Contains(log.String(), "gen-7"), true)
	})
}

func TestCleanArguments(t *testing.T) {
	client := New(Endpoint{}, strings.NewReplacer(secret, `"X"`, "password=tulip", "password=X").Replace)
	for arguments, want := range map[string]string{
		`{"z": "a && b", "a": 12345678901234567890}`: `{"z": "a && b", "a": 12345678901234567890}`,
		`{"command":"echo \"hunter2\" > f\\"}`:       `{"command":"echo \"\"X\"\" > f\\"}`,
		`{"password": "tulip", "flower": "tulip"}`:   `{"password": "X", "flower": "tulip"}`,
		`["hunter2"]`: `{"invalid_json":"[\"\"X\"\"]"}`,
		`null`:        `{"invalid_json":"null"}`,
		` `:           `{}`,
	} {
		equal(t, arguments, client.cleanArguments(arguments), want)
	}
}

func FuzzCleanArguments(f *testing.F) {
	f.Add(`{"a":"\\\"hunter2","hunter2":[1,{"b":null}]}`)
	client := New(Endpoint{}, hideSecret)
	f.Fuzz(func(t *testing.T, arguments string) {
		cleaned := client.cleanArguments(arguments)
		if !json.Valid([]byte(cleaned)) || cleaned[0] != '{' || !utf8.ValidString(cleaned) || strings.Contains(cleaned, secret) {
			t.Errorf("%q became %q", arguments, cleaned)
		}
	})
}
