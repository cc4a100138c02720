// Package change describes differences between two states of a file system in
// the terms that preview and undo both show.
package change

import (
	"path"
	"slices"
	"strings"
)

// Kind is what happens to a path.
type Kind string

// The kinds of change.
const (
	Created Kind = "created"
	Changed Kind = "changed"
	Deleted Kind = "deleted"
	Renamed Kind = "renamed"
)

// Change is one difference.
type Change struct {
	Kind     Kind
	Path, To string
	Folder   bool
	// Files counts what is not a folder, at Path or beneath it.
	Files int
	Bytes int64
	Diff  string
}

// Fold sorts changes by path, and counts whatever is created or deleted along
// with its folder as part of that folder's change.
func Fold(changes []Change) []Change {
	type key struct {
		kind Kind
		path string
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	var folded []Change
	owner := map[key]int{} // the index in folded that stands for a folder
	for _, c := range changes {
		at, inside := owner[key{c.Kind, path.Dir(c.Path)}]
		if inside {
			folded[at].Files += c.Files
			folded[at].Bytes += c.Bytes
		} else {
			at = len(folded)
			folded = append(folded, c)
		}
		if c.Folder && (c.Kind == Created || c.Kind == Deleted) {
			owner[key{c.Kind, c.Path}] = at
		}
	}
	return folded
}

// Within reports whether name is folder or lies beneath it.
func Within(name, folder string) bool {
	rest, found := strings.CutPrefix(name, folder)
	return found && (rest == "" || rest[0] == '/' || folder == "/")
}

// Virtual reports whether name is a device or a kernel setting, not a stored file.
func Virtual(name string) bool {
	return Within(name, "/proc") || Within(name, "/sys") || Within(name, "/dev") && !Within(name, "/dev/shm")
}
