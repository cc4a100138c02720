package change

import (
	"context"
	"io/fs"
	"path"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/safety/internal/effect"
)

// maxCounted bounds the paths that one prediction looks at.
const maxCounted = 200_000

// Predict restates effects as changes to what is on a machine now. complete is
// false if the counts were cut short.
func Predict(ctx context.Context, machine host.Host, files []effect.File) (changes []Change, complete bool) {
	p := prediction{ctx: ctx, machine: machine, latest: map[string]int{}}
	for _, f := range files {
		if f.Op != effect.Read && !Virtual(f.Path) && !p.spent() {
			p.add(f)
		}
	}
	for _, c := range p.changes {
		if c.Kind != "" {
			changes = append(changes, c)
		}
	}
	return Fold(changes), !p.spent()
}

type prediction struct {
	ctx     context.Context
	machine host.Host
	changes []Change
	latest  map[string]int // the index of each path's last change, from 1
	counted int
}

func (p *prediction) spent() bool { return p.counted > maxCounted || p.ctx.Err() != nil }

func (p *prediction) add(f effect.File) {
	p.counted++
	info, _ := p.machine.Lstat(f.Path)
	var earlier *Change
	if at := p.latest[f.Path]; at > 0 {
		earlier = &p.changes[at-1]
	}
	switch f.Op {
	case effect.Create, effect.Write, effect.Metadata:
		switch {
		case earlier != nil && (earlier.Kind == Created || earlier.Kind == Changed):
		case info == nil && f.Op == effect.Metadata:
		case info == nil || earlier != nil:
			p.note(made(f))
		case f.Op != effect.Create:
			p.note(p.total(Changed, f.Path, info, f.Tree && f.Op == effect.Metadata))
		}
	case effect.Rename:
		if info == nil && earlier == nil {
			return
		}
		if old, _ := p.machine.Lstat(f.To); old != nil && p.latest[f.To] == 0 {
			p.note(single(Deleted, f.To, old))
		}
		renamed := p.total(Renamed, f.Path, info, true)
		renamed.To = f.To
		p.note(renamed)
	default:
		p.walk(f.Path, info, f.Tree, p.delete)
	}
}

// made guesses from the effect whether a new path is a folder.
func made(f effect.File) Change {
	if f.Tree {
		return Change{Kind: Created, Path: f.Path, Folder: true}
	}
	return Change{Kind: Created, Path: f.Path, Files: 1}
}

func (p *prediction) delete(name string, info fs.FileInfo) {
	if at := p.latest[name]; at > 0 {
		earlier := &p.changes[at-1]
		if earlier.Kind == Deleted || earlier.Kind == Renamed {
			return
		}
		undoesCreation := earlier.Kind == Created
		if earlier.Kind = ""; undoesCreation {
			return
		}
	}
	if info != nil {
		p.note(single(Deleted, name, info))
	}
}

func (p *prediction) note(c Change) {
	p.changes = append(p.changes, c)
	p.latest[c.Path] = len(p.changes)
}

func single(kind Kind, name string, info fs.FileInfo) Change {
	c := Change{Kind: kind, Path: name, Folder: info != nil && info.IsDir()}
	if !c.Folder {
		c.Files = 1
	}
	if info != nil && info.Mode().IsRegular() {
		c.Bytes = info.Size()
	}
	return c
}

// total is one change that counts all that is beneath a path.
func (p *prediction) total(kind Kind, name string, info fs.FileInfo, tree bool) Change {
	sum := Change{Kind: kind, Path: name, Folder: info != nil && info.IsDir()}
	p.walk(name, info, tree, func(name string, info fs.FileInfo) {
		part := single(kind, name, info)
		sum.Files, sum.Bytes = sum.Files+part.Files, sum.Bytes+part.Bytes
	})
	return sum
}

func (p *prediction) walk(name string, info fs.FileInfo, tree bool, visit func(string, fs.FileInfo)) {
	visit(name, info)
	if !tree || info == nil || !info.IsDir() || Virtual(name) {
		return
	}
	entries, _ := p.machine.ReadDir(name)
	for _, entry := range entries {
		if p.counted++; p.spent() {
			return
		}
		if info, err := entry.Info(); err == nil {
			p.walk(path.Join(name, entry.Name()), info, tree, visit)
		}
	}
}
