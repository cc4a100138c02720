package snapshot

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
)

// spareRepositories leaves a .git folder alone if it was used after the
// command. Later commits need its objects, although those have not changed.
func (p *planner) spareRepositories() {
	used := map[string]bool{}
	for path := range p.steps {
		at := strings.Index(path+"/", "/.git/")
		if at < 0 {
			continue
		}
		repository := path[:at] + "/.git"
		if _, known := used[repository]; !known {
			used[repository] = p.usedSince(repository)
		}
		if used[repository] {
			delete(p.steps, path)
			p.kept[repository] = "the repository has been used since"
		}
	}
}

func (p *planner) usedSince(repository string) bool {
	errUsed := errors.New("used")
	return errors.Is(filepath.WalkDir(repository, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || d.Name() == "index" { // even git status rewrites the index
			return nil
		}
		if info, err := d.Info(); err == nil && (info.ModTime().After(p.record.Finished) || p.kept[path] != "") {
			return errUsed
		}
		return nil
	}), errUsed)
}
