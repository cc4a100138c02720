package analysis

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/nlsh-project/nlsh/safety/internal/place"
	"github.com/nlsh-project/nlsh/safety/internal/word"
)

// An overlay is what the command has done to files so far.
type overlay map[string]node

type node struct {
	content string
	names   bool   // content lists files
	folder  bool   // it was made as a folder
	filled  bool   // anything may be beneath it
	gone    bool   // it was deleted or moved, unless that step was skipped
	origin  string // where it was moved from, or what it links to
}

func (o *overlay) put(name string, n node) {
	if *o == nil {
		*o = overlay{}
	}
	(*o)[name] = n
}

// above returns the nearest entry for a folder that holds name.
func (o overlay) above(name string) (n node, rest string) {
	for folder := name; len(o) > 0 && len(folder) > 1; {
		folder = path.Dir(folder)
		if n, found := o[folder]; found && (n.filled || n.gone || n.origin != "") {
			return n, name[len(folder):]
		}
	}
	return node{}, ""
}

type status struct {
	name                 string
	exists, folder, link bool
	unsure               bool // it may exist by the time it is used
}

// stat says what will be at a path when the command gets this far.
func (sh *shell) stat(name string) status {
	if sh.remote || !word.Known(name) {
		return status{unsure: true}
	}
	if n, found := sh.disk[name]; found {
		return status{exists: !n.gone, folder: n.folder, unsure: n.gone}
	}
	n, rest := sh.disk.above(name)
	if n.origin != "" {
		name = n.origin + rest
	}
	info, err := sh.machine.Lstat(name)
	if err != nil || n.gone {
		return status{unsure: n.filled || n.gone || !isNotExist(err)}
	}
	s := status{exists: true, folder: info.IsDir(), link: info.Mode()&fs.ModeSymlink != 0}
	if s.link {
		info, err = sh.machine.Stat(name)
		s.folder = err == nil && info.IsDir()
	}
	return s
}

// entries lists a folder, with what the command has made in it.
func (sh *shell) entries(folder string) (entries []status) {
	stored := folder
	if n, rest := sh.disk.above(folder + "/x"); n.origin != "" {
		stored = n.origin + path.Dir(rest)
	} else if n.filled {
		sh.untrack("uses files that it makes along the way")
	}
	list, _ := sh.machine.ReadDir(stored) // an unreadable folder matches nothing for the shell either
	sh.paths -= len(list) + len(sh.disk)/16 + 1
	for _, entry := range list {
		entries = append(entries, status{name: entry.Name(), folder: entry.IsDir(), link: entry.Type()&fs.ModeSymlink != 0})
	}
	for name, n := range sh.disk {
		base, inside := strings.CutPrefix(name, strings.TrimSuffix(folder, "/")+"/")
		if !inside || n.gone || base == "" || strings.Contains(base, "/") {
			continue
		}
		if _, listed := slices.BinarySearchFunc(list, base, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) }); !listed {
			entries = append(entries, status{name: base, folder: n.folder})
		}
	}
	return entries
}

// contents returns what reading a file gives, as far as the command itself shows.
func (sh *shell) contents(name string) string {
	name = sh.abs(name)
	n, found := sh.disk[name]
	if !found {
		n, _ = sh.disk.above(name)
	}
	switch {
	case name == "/dev/null":
		return ""
	case place.Socket(name):
		return word.Fetched
	case found && !n.gone && (n.content != "" || n.names):
		return n.content
	}
	return word.Blur(n.content)
}

// real resolves the links in as much of a path as exists. The last element is
// followed only if through is set.
func (sh *shell) real(name string, through bool) string {
	if sh.remote || !word.Known(name) || name == "/" || strings.HasPrefix(name, "/dev/") || strings.HasPrefix(name, "/proc/") {
		return name
	}
	if n := sh.disk[name]; through && n.origin != "" {
		return n.origin
	}
	if n, rest := sh.disk.above(name); n.origin != "" {
		return n.origin + rest
	}
	if _, globbed := sh.globs[name]; globbed && len(sh.globs) > quickItems && !sh.exact {
		return name
	}
	folder, base := path.Dir(name), path.Base(name)
	if through {
		folder, base = name, ""
	}
	if resolved, err := sh.machine.RealPath(folder); err == nil {
		return path.Join(resolved, base)
	}
	return name
}
