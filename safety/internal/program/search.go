package program

import (
	"context"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/pattern"

	"github.com/nlsh-project/nlsh/safety/internal/word"
)

// A verdict is the result of a test. A file that perhaps passes is taken to
// pass, so that a selection is never too small.
type verdict int

const (
	no verdict = iota
	perhaps
	yes
)

func verdictOf(passes bool) verdict {
	if passes {
		return yes
	}
	return no
}

// A found is a file that a search has reached.
type found struct {
	name   string // as find would print it
	info   fs.FileInfo
	empty  bool
	pruned bool
	unsure bool // a test before this one only perhaps passed
}

type test func(*found) verdict

func always(v verdict) test { return func(*found) verdict { return v } }

func both(a, b test) test {
	return func(f *found) verdict {
		first := a(f)
		if first == no {
			return no
		}
		f.unsure = f.unsure || first == perhaps
		return min(first, b(f))
	}
}

func anyOf(a, b test) test {
	return func(f *found) verdict {
		first := a(f)
		if first == yes {
			return yes
		}
		f.unsure = f.unsure || first == perhaps
		return max(first, b(f))
	}
}

// A search walks trees as find does.
type search struct {
	test               test
	minDepth, maxDepth int // a maxDepth of -1 is no limit
	depthFirst         bool
	narrowed           bool // the test leaves out more than a kind of file
	unsearchable       bool // it follows links, or is otherwise not modelled
}

// selectFiles lists the files under roots that pass a test, or marks for them.
func (c *call) selectFiles(roots []string, s search) (names []string) {
	ctx, allowed := c.Search()
	passes := s.test
	s.maxDepth, s.test = -1, func(f *found) verdict {
		if passes(f) != no {
			names = append(names, f.name)
		}
		return yes
	}
	for _, root := range roots {
		if exists, folder := c.Stat(root); allowed && word.Known(root) {
			s.walk(ctx, c.World, root)
		} else if exists && !folder {
			names = append(names, root)
		} else {
			names = append(names, strings.TrimSuffix(root, "/")+"/"+word.Some)
		}
	}
	return names
}

func (s *search) walk(ctx context.Context, world World, root string) {
	stat := world.Machine().Lstat
	if strings.HasSuffix(root, "/") || path.Base(root) == "." {
		stat = world.Machine().Stat
	}
	if info, err := stat(world.Abs(root)); err == nil {
		s.visit(ctx, world, world.Abs(root), &found{name: root, info: info}, 0)
		for _, name := range world.Written(world.Abs(root)) {
			s.test(&found{name: strings.TrimSuffix(root, "/") + "/" + name, info: written{info}})
		}
	}
}

// written stands for a file that the command writes before it searches, and
// whose size and time are therefore not known.
type written struct{ fs.FileInfo }

func (written) Mode() fs.FileMode { return 0 }
func (written) IsDir() bool       { return false }

// unlessWritten leaves open a test of a file's size or time.
func unlessWritten(t test) test {
	return func(f *found) verdict {
		if _, unknown := f.info.(written); unknown {
			return perhaps
		}
		return t(f)
	}
}

func (s *search) visit(ctx context.Context, world World, abs string, f *found, depth int) {
	var entries []fs.DirEntry
	if f.empty = f.info.Mode().IsRegular() && f.info.Size() == 0; f.info.IsDir() {
		entries, _ = world.Machine().ReadDir(abs) // find skips what it cannot read too
		f.empty = len(entries) == 0
	}
	if !s.depthFirst && depth >= s.minDepth {
		s.test(f)
	}
	for _, entry := range entries {
		if f.pruned || depth == s.maxDepth || ctx.Err() != nil {
			break
		}
		if info, err := entry.Info(); err == nil {
			child := &found{name: strings.TrimSuffix(f.name, "/") + "/" + entry.Name(), info: info}
			s.visit(ctx, world, path.Join(abs, entry.Name()), child, depth+1)
		}
	}
	if s.depthFirst && depth >= s.minDepth {
		s.test(f)
	}
}

// condition parses one of find's tests or options, or returns nil.
func (x *expression) condition(arg string) test {
	switch arg {
	case "-a", "-and", "-true", "-xdev", "-mount", "-noleaf", "-nowarn", "-warn", "-ignore_readdir_race":
	case "-false":
		return always(no)
	case "-follow", "-daystart":
		x.unsearchable = true
	case "-depth":
		x.depthFirst = true
	case "-maxdepth", "-mindepth":
		if n, err := strconv.Atoi(x.next()); err == nil && arg == "-maxdepth" {
			x.maxDepth = n
		} else if err == nil {
			x.minDepth = n
		}
	case "-prune":
		return func(f *found) verdict {
			f.pruned = !f.unsure
			return yes
		}
	case "-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename":
		return x.named(arg, x.next())
	case "-type":
		kinds := x.next()
		x.narrowed = x.narrowed || !strings.ContainsAny(kinds, "fd")
		return func(f *found) verdict {
			if kind, known := map[fs.FileMode]string{0: "f", fs.ModeDir: "d", fs.ModeSymlink: "l"}[f.info.Mode().Type()]; known && word.Known(kinds) {
				return verdictOf(strings.Contains(kinds, kind))
			}
			return perhaps
		}
	case "-empty":
		x.narrowed = true
		return unlessWritten(func(f *found) verdict {
			if !f.empty && f.info.IsDir() && x.depthFirst {
				return perhaps // it may have been emptied by now
			}
			return verdictOf(f.empty)
		})
	case "-size":
		x.narrowed = true
		return unlessWritten(sized(x.next()))
	case "-mtime", "-mmin":
		x.narrowed = true
		return unlessWritten(aged(x.next(), map[string]time.Duration{"-mtime": 24 * time.Hour, "-mmin": time.Minute}[arg]))
	default:
		return nil
	}
	return always(yes)
}

func (x *expression) named(option, glob string) test {
	x.narrowed = x.narrowed || strings.Trim(glob, "*") != "" && glob != "*.*"
	byName := option == "-name" || option == "-iname"
	if byName && !word.Wild(glob) {
		x.patterns = append(x.patterns, glob)
	}
	mode := pattern.EntireString
	if strings.HasPrefix(option, "-i") {
		mode |= pattern.NoGlobCase
	}
	var re *regexp.Regexp // compiled only if there is a search
	return func(f *found) verdict {
		if re == nil {
			source, err := pattern.Regexp(glob, mode)
			if re, _ = regexp.Compile(source); err != nil || re == nil || !word.Known(glob) {
				re = nil
				return perhaps
			}
		}
		if byName {
			return verdictOf(re.MatchString(path.Base(f.name)))
		}
		return verdictOf(re.MatchString(f.name))
	}
}

// compare tests a number against find's +n, -n or n.
func compare(n int64, bound string) verdict {
	limit, err := strconv.ParseInt(strings.TrimLeft(bound, "+-"), 10, 64)
	switch {
	case err != nil:
		return perhaps
	case bound[0] == '+':
		return verdictOf(n > limit)
	case bound[0] == '-':
		return verdictOf(n < limit)
	}
	return verdictOf(n == limit)
}

func sized(bound string) test {
	unit := int64(512)
	if at := strings.IndexAny(bound, "ckMG"); at > 0 && at == len(bound)-1 {
		unit, bound = 1<<(10*strings.IndexByte("ckMG", bound[at])), bound[:at]
	}
	return func(f *found) verdict { return compare((f.info.Size()+unit-1)/unit, bound) }
}

// aged allows for the time until the command runs, and for how finds round.
func aged(bound string, unit time.Duration) test {
	const slack = 10 * time.Minute
	return func(f *found) verdict {
		age := time.Since(f.info.ModTime())
		early, late := compare(int64(age/unit), bound), compare(int64((age+slack)/unit), bound)
		if exact := !strings.ContainsAny(bound, "+-"); early != late || exact && unit < slack {
			return perhaps
		}
		return early
	}
}
