package cache_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/cache"
)

// pair is a cached request and a later one, which may or may not reuse its command.
type pair struct {
	First, Command, Second, Note string
	Reuse                        bool
}

func readPairs(t testing.TB, path string) []pair {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	var pairs []pair
	for line := range strings.Lines(string(data)) {
		var p pair
		check(t, json.Unmarshal([]byte(line), &p))
		pairs = append(pairs, p)
	}
	return pairs
}

// score tries each pair on an empty cache, and holds the result to the targets.
func score(t *testing.T, pairs []pair, options cache.Options) {
	t.Helper()
	c := newCache(t, options)
	var paraphrases, served, wrong int
	for _, p := range pairs {
		_, err := c.Clear(t.Context())
		check(t, err)
		kept := remember(t, c, p.First, p.Command)
		switch found := lookup(t, c, p.Second) != ""; {
		case p.Reuse && found:
			paraphrases, served = paraphrases+1, served+1
		case p.Reuse:
			paraphrases++
			t.Logf("missed (kept: %t): %s | %s", kept, p.First, p.Second)
		case found:
			wrong++
			t.Errorf("wrong hit: %s | %s | %s", p.First, p.Second, p.Command)
		}
	}
	t.Logf("served %d of %d paraphrases; %d wrong hits in %d other pairs", served, paraphrases, wrong, len(pairs)-paraphrases)
	if served*100 < paraphrases*60 {
		t.Error("want 60% served")
	}
}

func eachBatch(t *testing.T, pattern string, test func(*testing.T, []pair)) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, readPairs(t, path)) })
	}
}

// With models that find everything alike, only the local comparison refuses.
func TestPairsWithCredulousModels(t *testing.T) {
	eachBatch(t, "testdata/pairs*.jsonl", func(t *testing.T, pairs []pair) {
		score(t, pairs, new(models).options())
	})
}
