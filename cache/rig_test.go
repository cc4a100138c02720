package cache_test

import (
	"cmp"
	"context"
	"path/filepath"
	"testing"

	"github.com/nlsh-project/nlsh/cache"
)

var here = cache.Place{OS: "linux", Shell: "bash", Dir: "/home/ada/project"}

// models are scripted. By default all texts embed alike and the answer is yes.
type models struct {
	name     string
	vector   func(text string) []float32
	reply    string
	embedded []string
	prompts  []string
}

func (m *models) options() cache.Options {
	return cache.Options{
		EmbeddingModel: m.name,
		Embed: func(_ context.Context, texts []string) ([][]float32, error) {
			m.embedded = append(m.embedded, texts...)
			vectors := make([][]float32, len(texts))
			for i, text := range texts {
				if vectors[i] = []float32{1, 0}; m.vector != nil {
					vectors[i] = m.vector(text)
				}
			}
			return vectors, nil
		},
		Confirm: func(_ context.Context, prompt string) (string, error) {
			m.prompts = append(m.prompts, prompt)
			return cmp.Or(m.reply, "yes"), nil
		},
	}
}

func newCache(t testing.TB, options cache.Options) *cache.Cache {
	return cacheAt(t, filepath.Join(t.TempDir(), "nlsh.db"), options)
}

func cacheAt(t testing.TB, path string, options cache.Options) *cache.Cache {
	c := cache.New(path, options)
	t.Cleanup(func() { check(t, c.Close()) })
	return c
}

func remember(t testing.TB, c *cache.Cache, request, command string) bool {
	t.Helper()
	kept, err := c.Remember(t.Context(), cache.Answer{Request: request, Command: command}, here)
	check(t, err)
	return kept
}

// lookup returns the command that is found, or "".
func lookup(t testing.TB, c *cache.Cache, request string) string {
	t.Helper()
	entry, _, err := c.Lookup(t.Context(), request, here)
	check(t, err)
	return entry.Command
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
