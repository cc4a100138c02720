package snapshot

import (
	"errors"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/nlsh-project/nlsh/safety/internal/effect"
)

// A pathSet stands for its paths and everything beneath them.
type pathSet map[string]bool

func (s pathSet) covers(path string) bool {
	for ; len(s) > 0 && !s[path]; path = filepath.Dir(path) {
		if path == "/" {
			return false
		}
	}
	return len(s) > 0
}

// shredded lists what will be shredded, under each name it has on the way.
func shredded(files []effect.File) pathSet {
	doomed := pathSet{}
	for _, f := range slices.Backward(files) {
		if f.Op == effect.Shred || f.Op == effect.Rename && doomed.covers(f.To) {
			doomed[f.Path] = true
		}
	}
	return doomed
}

// plainMoves picks the sources of the renames that a record alone can take
// back: nothing else in the command touches either end.
func plainMoves(files []effect.File) pathSet {
	uses, above, altered := map[string]int{}, pathSet{}, pathSet{}
	for _, f := range files {
		for _, path := range [...]string{f.Path, f.To} {
			if path == "" {
				continue
			}
			uses[path]++
			if f.Op != effect.Create {
				altered[path] = true
			}
			for folder := filepath.Dir(path); !above[folder]; folder = filepath.Dir(folder) {
				above[folder] = true
			}
		}
	}
	alone := func(path string) bool {
		return uses[path] == 1 && !above[path] && !altered.covers(filepath.Dir(path))
	}
	moves := pathSet{}
	for _, f := range files {
		if f.Op == effect.Rename && alone(f.Path) && alone(f.To) && sameMount(filepath.Dir(f.Path), nearest(filepath.Dir(f.To))) {
			moves[f.Path] = true
		}
	}
	return moves
}

// nearest returns path, or the closest folder above it that exists.
func nearest(path string) string {
	for unix.Access(path, unix.F_OK) != nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}

// sameMount reports whether a rename or a link can join two folders. Renaming
// "." always fails, but Linux first says if it would cross a mount.
func sameMount(a, b string) bool {
	var first, second unix.Stat_t
	return a == b || unix.Stat(a, &first) == nil && unix.Stat(b, &second) == nil && first.Dev == second.Dev &&
		!errors.Is(unix.Rename(a+"/.", b+"/."), unix.EXDEV)
}

// onlyUnlinks reports whether no effect can write to a file that exists.
func onlyUnlinks(files []effect.File) bool {
	return !slices.ContainsFunc(files, func(f effect.File) bool {
		return f.Op != effect.Delete && f.Op != effect.Rename && f.Op != effect.Create
	})
}
