package snapshot

import (
	"path/filepath"

	"github.com/nlsh-project/nlsh/safety/internal/change"
)

// addOtherNames brings in the other hard links to the files at stake, which
// change with them and must be joined to them again.
func (sv *survey) addOtherNames(folder string) {
	before := func(e *entry) node { return e.Before }
	for path, n := range otherNames(sv.view, sv.entries, before, folder, sv.store) {
		sv.entries[path] = &entry{Path: path, Before: n}
	}
}

// otherNames looks for hard links to the entries' files that are not entries
// themselves: beside those files, then in the working folder.
func otherNames(v *view, es entries, side func(*entry) node, folder, store string) map[string]node {
	missing := unseenLinks(es, side)
	if len(missing) == 0 {
		return nil
	}
	var queue []string
	visited := pathSet{store: true}
	for _, e := range es.sorted() {
		if missing[side(e).identity()] > 0 {
			queue = append(queue, filepath.Dir(e.Path))
		}
		if e.Before.MovedTo != "" || e.is(ignored) {
			visited[e.Path], visited[e.Before.MovedTo] = true, true
		}
	}
	found := map[string]node{}
	budget := maxSearched
	for queue = append(queue, folder); len(queue) > 0; queue = queue[1:] {
		if visited[queue[0]] || change.Virtual(queue[0]) {
			continue
		}
		visited[queue[0]] = true
		names, _ := v.names(queue[0])
		for _, name := range names {
			if budget--; budget < 0 || len(missing) == 0 {
				return found
			}
			path := child(queue[0], name)
			n, _ := v.stat(path)
			if id := n.identity(); n.isFolder() {
				queue = append(queue, path)
			} else if missing[id] > 0 && es[path] == nil {
				found[path] = n
				if missing[id]--; missing[id] == 0 {
					delete(missing, id)
				}
			}
		}
	}
	return found
}

// unseenLinks counts, for each file, its names that are not among the entries.
func unseenLinks(es entries, side func(*entry) node) map[identity]uint64 {
	missing := map[identity]uint64{}
	for _, e := range es {
		if n := side(e); n.hardLinked() && !e.is(ignored) {
			id := n.identity()
			if missing[id] == 0 {
				missing[id] = n.Links
			}
			if missing[id]--; missing[id] == 0 {
				delete(missing, id)
			}
		}
	}
	return missing
}
