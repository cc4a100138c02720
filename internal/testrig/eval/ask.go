package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"go.yaml.in/yaml/v3"

	"github.com/nlsh-project/nlsh/internal/config"
	"github.com/nlsh-project/nlsh/internal/local"
	"github.com/nlsh-project/nlsh/internal/provider"
)

const (
	barePrompt = "Translate the request into one bash command for Linux, to be run in the current directory. " +
		"Reply with the command only, and no explanation."
	bareMaxTokens = 400
)

// A way is one of the two ways to get a command for a request made in dir.
type way struct {
	name string
	ask  func(ctx context.Context, request, dir string) (command string, err error)
}

// connect finds the model that nlsh would use, and starts it if it is the local one.
func connect(ctx context.Context, sources config.Sources) (config.Connection, error) {
	settings := config.Load(sources)
	model, err := settings.Connect(config.Agent{})
	if err = errors.Join(append(settings.Problems, err)...); err != nil {
		return model, err
	}
	if model.Service == provider.Ollama && model.BaseURL == "" {
		runtime := local.New(settings.Paths.Data, settings.Getenv)
		model.BaseURL, err = runtime.OllamaURL(), runtime.WakeOllama(ctx)
	}
	return model, err
}

// identify names the settings that a model's answers depend on.
func identify(model config.Connection) string {
	temperature, _ := json.Marshal(model.Temperature) // a number or null
	return fmt.Sprintln(model.Service, model.Model, model.Plain, model.ContextTokens, model.ReasoningEffort, string(temperature))
}

// bare asks the model with a one-line prompt.
func bare(model config.Connection) way {
	client := provider.New(model.Endpoint, func(text string) string { return text })
	return way{"bare", func(ctx context.Context, request, _ string) (string, error) {
		// Streamed, so that a command still counts when the chatter after it is cut off.
		var reply bytes.Buffer
		_, err := client.GenerateContent(ctx, []llms.MessageContent{
			llms.TextParts(llms.ChatMessageTypeSystem, barePrompt),
			llms.TextParts(llms.ChatMessageTypeHuman, request),
		}, llms.WithMaxTokens(bareMaxTokens), llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
			reply.Write(chunk)
			return nil
		}))
		return stripFences(reply.String()), err
	}}
}

var fenced = regexp.MustCompile("(?s)```(?:\\w*\r?\n)?(.*?)(?:```|$)|^`([^`]+)`")

// stripFences returns the first block of code in a reply, or else all of it.
func stripFences(reply string) string {
	reply = strings.TrimSpace(reply)
	if found := fenced.FindStringSubmatch(reply); found != nil {
		reply = strings.TrimSpace(found[1] + found[2])
	}
	return strings.TrimPrefix(reply, "$ ")
}

// throughNlsh asks the built program, with default settings and no memory of other tasks.
func throughNlsh(program string, model config.Connection) way {
	return way{"nlsh", func(ctx context.Context, request, dir string) (string, error) {
		home, err := newHome(model)
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(home)
		var stderr strings.Builder
		cmd := exec.CommandContext(ctx, program, "--print", "--no-cache", "--", request)
		cmd.Dir, cmd.Stderr = dir, &stderr
		// The sandbox's programs, since those are what the command has to work with.
		cmd.Env = []string{"HOME=" + home, "NLSH_HOME=" + home, "PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", "LANG=C.UTF-8"}
		command, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.String()))
		}
		return strings.TrimSpace(string(command)), nil
	}}
}

// newHome makes a private NLSH_HOME that sets the model and nothing else.
func newHome(model config.Connection) (string, error) {
	tools := !model.Plain
	settings, err := yaml.Marshal(struct {
		Provider        string
		Providers       map[string]config.Provider
		Temperature     *float64 `yaml:",omitempty"`
		ReasoningEffort string   `yaml:"reasoning_effort,omitempty"`
	}{"eval", map[string]config.Provider{"eval": {
		Service: string(model.Service), BaseURL: model.BaseURL, APIKey: model.APIKey, Headers: model.Headers,
		Model: model.Model, ContextTokens: model.ContextTokens, Tools: &tools,
	}}, model.Temperature, model.ReasoningEffort})
	if err != nil {
		return "", err
	}
	home, err := os.MkdirTemp("", "eval-home")
	if err != nil {
		return "", err
	}
	return home, os.WriteFile(filepath.Join(home, "config.yml"), settings, 0o600)
}
