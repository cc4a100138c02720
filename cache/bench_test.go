package cache_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/nlsh-project/nlsh/cache"
	"github.com/nlsh-project/nlsh/cache/internal/wording"
	"github.com/nlsh-project/nlsh/internal/store"
)

// BenchmarkLookup measures what one short-lived nlsh pays: opening the file,
// one lookup with instant models, and closing it.
func BenchmarkLookup(b *testing.B) {
	for _, size := range []int{1000, 100_000} {
		path := fill(b, size)
		for _, row := range []struct{ name, request, want string }{
			{"exact", "show the file 777.txt", "cat 777.txt"},
			{"reworded", "display 777.txt", "cat 777.txt"},
			{"miss", "show free space", ""},
		} {
			b.Run(fmt.Sprint(row.name, "/", size), func(b *testing.B) {
				for b.Loop() {
					c := cache.New(path, new(models).options())
					equal(b, lookup(b, c, row.request), row.want)
					check(b, c.Close())
				}
			})
		}
	}
}

func fill(b *testing.B, size int) (path string) {
	entries := make([]store.Cached, size)
	for i := range entries {
		request := fmt.Sprintf("show the file %d.txt", i)
		entries[i] = store.Cached{Place: store.Place(here), Request: request, Anchors: wording.Anchors(request), Command: fmt.Sprintf("cat %d.txt", i)}
	}
	s := store.New(filepath.Join(b.TempDir(), "nlsh.db"), nil, nil)
	check(b, s.PutCached(b.Context(), entries...))
	check(b, s.Close())
	return s.Path()
}
