package rehearsal

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/nlsh-project/nlsh/safety/internal/change"
)

type comparison struct {
	root       *root
	gone, made []*item
	changes    []change.Change
	opaque     map[string]bool
	diffs      differ
}

// compare lists how the command's root differs from the host's. No process of
// the command may be left.
func compare(r *root) []change.Change {
	c := comparison{root: r, opaque: map[string]bool{}}
	for _, l := range r.layers {
		c.visit(l.folder, l.upper)
	}
	if len(c.gone) > 0 && len(c.made) > 0 {
		// Among look-alikes, those that kept their name are paired first. But a
		// folder goes before what is in it, which always keeps its name.
		named := func(it *item) string { return it.fingerprint() + it.info.Name() }
		c.pairRenames(true, named, (*item).fingerprint)
		c.pairRenames(false, named)
		c.pairRenames(false, (*item).fingerprint)
	}
	c.listRest()
	return change.Fold(c.changes)
}

// visit compares a path that the upper layer holds, the only kind that can differ.
func (c *comparison) visit(path, upper string) {
	before, after := readItem(path, path), readItem(path, newRoot+path)
	switch {
	case before == nil && after == nil:
	case after == nil:
		c.gone = append(c.gone, before.grow())
	case before == nil:
		c.made = append(c.made, after.grow())
	case before.info.Mode().Type() != after.info.Mode().Type():
		c.gone, c.made = append(c.gone, before.grow()), append(c.made, after.grow())
	case after.info.IsDir():
		c.visitFolder(before, after, upper)
	case before.info.Mode() != after.info.Mode() || before.owner() != after.owner() || before.target() != after.target() ||
		!before.info.ModTime().Equal(after.info.ModTime()) || !sameContents(before, after):
		after.replaces = before
		c.made = append(c.made, after)
	}
}

func (c *comparison) visitFolder(before, after *item, upper string) {
	mode, seeded := c.root.seeded[before.path]
	if !seeded || mode != after.info.Mode() || os.Geteuid() == 0 {
		if note := metadataNote(before, after); note != "" {
			folder := after.change(change.Changed)
			folder.Diff = note
			c.changes = append(c.changes, folder)
		}
	}
	replaced := c.replaced(before.path, upper)
	for _, name := range names(upper) {
		c.visit(filepath.Join(before.path, name), upper+"/"+name)
	}
	if !replaced {
		return
	}
	for _, name := range names(before.stored) {
		if path := filepath.Join(before.path, name); readItem(path, upper+"/"+name) == nil {
			c.visit(path, "")
		}
	}
}

// replaced reports whether a folder, or one above it, was removed and made
// anew. The overlay then hides its old entries without a whiteout for each.
func (c *comparison) replaced(path, upper string) bool {
	value := make([]byte, 1)
	_, err := unix.Lgetxattr(upper, "user.overlay.opaque", value)
	c.opaque[path] = err == nil && value[0] == 'y' || c.opaque[filepath.Dir(path)]
	return c.opaque[path]
}

func (c *comparison) pairRenames(folders bool, keys ...func(*item) string) {
	candidates := map[string][]*item{}
	for _, gone := range c.gone {
		gone.walk(func(it *item) bool {
			for _, key := range keys {
				candidates[key(it)] = append(candidates[key(it)], it)
			}
			return true
		})
	}
	for _, made := range c.made {
		made.walk(func(to *item) bool {
			for _, key := range keys {
				sources := candidates[key(to)]
				for len(sources) > 0 && sources[0].partlyRenamed() {
					sources = sources[1:]
				}
				if candidates[key(to)] = sources; len(sources) > 0 && to.info.IsDir() == folders && !to.partlyRenamed() {
					c.rename(sources[0], to)
				}
			}
			return !to.renamed
		})
	}
}

func (it *item) partlyRenamed() (found bool) {
	it.walk(func(part *item) bool {
		found = found || part.renamed
		return !found
	})
	return found
}

func (c *comparison) rename(from, to *item) {
	renamed := change.Change{Kind: change.Renamed, Path: from.path, To: to.path, Folder: from.info.IsDir()}
	from.walk(func(it *item) bool {
		part := it.change(change.Renamed)
		renamed.Files, renamed.Bytes, it.renamed = renamed.Files+part.Files, renamed.Bytes+part.Bytes, true
		return true
	})
	to.renamed = true
	c.changes = append(c.changes, renamed)
	if to.replaces != nil {
		c.changes = append(c.changes, to.replaces.change(change.Deleted))
	}
}

func (c *comparison) listRest() {
	for _, gone := range c.gone {
		gone.walk(func(it *item) bool {
			if !it.renamed {
				c.changes = append(c.changes, it.change(change.Deleted))
			}
			return !it.renamed
		})
	}
	for _, made := range c.made {
		made.walk(func(it *item) bool {
			if it.renamed {
				return false
			}
			next := it.change(change.Created)
			if it.replaces != nil {
				next.Kind = change.Changed
			}
			if it == made && !next.Folder {
				next.Diff = c.diffs.diff(it.replaces, it)
			}
			c.changes = append(c.changes, next)
			return true
		})
	}
}
