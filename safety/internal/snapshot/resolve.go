package snapshot

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/nlsh-project/nlsh/safety/internal/change"
	"github.com/nlsh-project/nlsh/safety/internal/effect"
)

// maxHops bounds a chain of symbolic links, as the kernel does.
const maxHops = 40

// realPath resolves the links in as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return resolved
	}
	return child(realPath(filepath.Dir(path)), filepath.Base(path))
}

// resolve restates the effects that change stored files in real paths. An
// effect that passes through a link is repeated for where that leads, also if
// an earlier part of the command makes, moves or copies the link.
func resolve(files []effect.File) (resolved []effect.File) {
	r := resolver{folders: map[string]string{}, links: map[string][]string{}, sources: map[string][]string{}}
	for _, f := range files {
		if f.Op == effect.Read || !filepath.IsAbs(f.Path) {
			continue
		}
		paths := r.reach(f.Path, f.Op != effect.Delete && f.Op != effect.Rename)
		destinations := []string{""}
		if f.Op == effect.Rename {
			destinations = r.reach(f.To, false)
		}
		if f.Tree && f.Op != effect.Delete {
			resolved = append(resolved, r.throughNewLinks(f.Op, paths)...)
		}
		for _, f.Path = range paths {
			for _, f.To = range destinations {
				resolved = append(resolved, f)
				r.remember(f)
			}
		}
	}
	return resolved
}

// A resolver follows links as they will be part of the way through a command.
// Any step may fail, so it adds to what a path may be, and never takes away.
type resolver struct {
	folders map[string]string   // the real path of each folder, as it is now
	links   map[string][]string // where each new link leads
	sources map[string][]string // what was moved or copied to each path
}

func (r *resolver) remember(f effect.File) {
	switch {
	case f.Op == effect.Rename:
		r.sources[f.To] = append(r.sources[f.To], f.Path)
	case f.Link:
		r.links[f.Path] = append(r.links[f.Path], f.From)
	case f.From != "":
		r.sources[f.Path] = append(r.sources[f.Path], r.locate(f.From))
	}
}

// throughNewLinks repeats an effect on whole folders for the files that the
// command has linked into them.
func (r *resolver) throughNewLinks(op effect.Op, folders []string) (files []effect.File) {
	for link, targets := range r.links {
		if slices.ContainsFunc(folders, func(folder string) bool { return change.Within(link, folder) }) {
			for _, target := range targets {
				files = append(files, effect.File{Op: op, Path: r.locate(target)})
			}
		}
	}
	return files
}

// locate resolves all but the last name in a path.
func (r *resolver) locate(path string) string {
	if path = filepath.Clean(path); path == "/" {
		return path
	}
	folder := filepath.Dir(path)
	if r.folders[folder] == "" {
		r.folders[folder] = realPath(folder)
	}
	return child(r.folders[folder], filepath.Base(path))
}

// reach lists the real paths that a path may stand for. A link at its end is
// followed only if through is set.
func (r *resolver) reach(path string, through bool) (reached []string) {
	queue := []string{path}
	for i := 0; i < len(queue); i++ {
		if change.Virtual(queue[i]) {
			continue
		}
		path = r.locate(queue[i])
		if !slices.Contains(reached, path) {
			reached = append(reached, path)
		}
		if through {
			queue = appendNew(queue, "", r.targets(path))
		}
		for _, spelling := range slices.Compact([]string{queue[i], path}) {
			for folder := filepath.Dir(spelling); len(r.links)+len(r.sources) > 0 && folder != "/"; folder = filepath.Dir(folder) {
				queue = appendNew(queue, spelling[len(folder):], r.newTargets(r.locate(folder)))
			}
		}
	}
	return reached
}

// targets lists where a real path may lead if it is a link.
func (r *resolver) targets(path string) []string {
	return append(r.newTargets(path), readLink(path, path)...)
}

// newTargets is targets for the links that the command itself puts at path.
func (r *resolver) newTargets(path string) (targets []string) {
	origins := []string{path}
	for i := 0; i < len(origins); i++ {
		origin := origins[i]
		if targets = append(targets, r.links[origin]...); i > 0 {
			targets = append(targets, readLink(origin, path)...)
		}
		for folder := origin; len(r.sources) > 0 && folder != "/"; folder = filepath.Dir(folder) {
			origins = appendNew(origins, origin[len(folder):], r.sources[folder])
		}
	}
	return targets
}

// readLink returns where the link at path would lead if it stood at place.
func readLink(path, place string) []string {
	target, err := os.Readlink(path)
	if err != nil {
		return nil
	}
	if !filepath.IsAbs(target) {
		target = child(filepath.Dir(place), target)
	}
	folder, name := filepath.Split(target) // not cleaned: ".." may come after a link
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		resolved = realPath(filepath.Clean(folder))
	}
	return []string{filepath.Join(resolved, name)}
}

// appendNew adds to list each of the paths with a suffix, up to maxHops in all.
func appendNew(list []string, suffix string, paths []string) []string {
	for _, path := range paths {
		if len(list) >= maxHops {
			break
		}
		if path = filepath.Clean(path + suffix); !slices.Contains(list, path) {
			list = append(list, path)
		}
	}
	return list
}
