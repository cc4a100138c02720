package snapshot

import (
	"context"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/nlsh-project/nlsh/safety/internal/change"
	"github.com/nlsh-project/nlsh/safety/internal/effect"
)

// Limits on the paths that one command makes nlsh look at.
const (
	maxNamed    = 250_000 // those it is known to touch
	maxSwept    = 50_000  // with a working folder that it only might touch
	maxSearched = 20_000  // in search of a file's other hard links
)

// A survey lists what a command puts at stake.
type survey struct {
	ctx      context.Context
	view     *view
	store    string
	skip     pathSet
	doomed   map[identity]bool
	entries  entries
	bytes    int64
	maxBytes int64
	maxPaths int
}

// survey looks at the files as they are now. With sweep it takes in the whole
// working folder too.
func (s *Store) survey(ctx context.Context, p *Plan, sweep bool) (*survey, error) {
	store, err := filepath.Abs(s.Dir)
	if err != nil {
		return nil, err
	}
	sv := &survey{
		ctx: ctx, view: newView(asIs), store: realPath(store), skip: shredded(p.files), doomed: map[identity]bool{},
		entries: entries{}, maxBytes: min(s.SnapshotBytes, s.StoreBytes), maxPaths: maxNamed,
	}
	defer sv.view.close()
	for path := range sv.skip {
		if n, _ := sv.view.stat(path); n.hardLinked() {
			sv.doomed[n.identity()] = true
		}
	}
	sv.skip[sv.store] = true

	folder := realPath(p.request.Folder)
	files := p.files
	if sweep {
		files = append(files[:len(files):len(files)], effect.File{Op: effect.Write, Path: folder})
	}
	moves := plainMoves(files)
	for _, f := range p.files {
		if err := sv.addEffect(f, moves[f.Path]); err != nil {
			return nil, err
		}
	}
	if sweep {
		if err := sv.sweep(folder, s.LeaveAlone); err != nil {
			return nil, err
		}
	}
	sv.addOtherNames(folder)
	return sv, nil
}

func (sv *survey) sweep(folder string, leaveAlone []string) error {
	if change.Virtual(folder) || change.Within(folder, sv.store) {
		return refusal("is not one that can be saved")
	}
	for _, path := range leaveAlone {
		if path = realPath(path); !change.Within(folder, path) {
			sv.skip[path] = true
		}
	}
	sv.maxPaths = len(sv.entries) + maxSwept
	return sv.add(folder, named|contents, true)
}

func (sv *survey) addEffect(f effect.File, plainMove bool) error {
	removes := f.Op == effect.Rename || f.Tree && (f.Op == effect.Delete || f.Op == effect.Shred)
	if change.Within(f.Path, sv.store) || removes && change.Within(sv.store, f.Path) {
		return refusal("it changes the folder that snapshots are kept in")
	}
	switch f.Op {
	case effect.Create:
		return sv.addTarget(f.Path, 0, f.Tree)
	case effect.Metadata:
		return sv.addTarget(f.Path, named, f.Tree)
	case effect.Rename:
		if err := sv.addTarget(f.To, named|contents, true); err != nil {
			return err
		}
		if n, _ := sv.view.stat(f.Path); plainMove && n.exists() && !n.hardLinked() {
			err := sv.addTarget(f.Path, named, false)
			if e := sv.entries[f.Path]; e != nil {
				e.Before.MovedTo = f.To
			}
			return err
		}
		return sv.addTarget(f.Path, named|contents, true)
	default:
		return sv.addTarget(f.Path, named|contents, f.Tree)
	}
}

// addTarget adds a path and the folders above it, up to the first that exists.
func (sv *survey) addTarget(path string, m marks, tree bool) error {
	if sv.skip.covers(filepath.Dir(path)) {
		return nil
	}
	err := sv.add(path, m, tree)
	for err == nil && path != "/" {
		path = filepath.Dir(path)
		if err = sv.add(path, 0, false); err == nil && sv.entries[path].Before.exists() {
			break
		}
	}
	return err
}

func (sv *survey) add(path string, m marks, tree bool) error {
	e := sv.entries[path]
	if e == nil {
		n, err := sv.view.stat(path)
		e = &entry{Path: path, Before: n}
		if err != nil || sv.skip[path] || sv.doomed[n.identity()] || change.Virtual(path) {
			e.Marks = ignored
		}
		sv.entries[path] = e
	} else if e.Marks&m == m && (!tree || e.is(listed) && m == 0) {
		return nil
	}
	if m&contents != 0 && !e.is(contents|ignored) {
		sv.bytes += e.Before.Size
	}
	e.Marks |= m
	if err := sv.withinLimits(); err != nil || !tree || !e.Before.isFolder() || e.is(ignored) {
		return err
	}

	names, err := sv.view.names(path)
	if err != nil {
		e.Marks |= ignored
		return nil
	}
	e.Marks |= listed
	for _, name := range names {
		if err := sv.add(child(path, name), m, true); err != nil {
			return err
		}
	}
	return nil
}

// A refusal is a reason, in words for the user, why nothing can be saved.
type refusal string

func (r refusal) Error() string { return string(r) }

// overLimit is the refusal of something too large.
type overLimit string

func (o overLimit) Error() string { return "there is more to save than the limit of " + string(o) }

func (sv *survey) withinLimits() error {
	switch {
	case sv.bytes > sv.maxBytes:
		return overLimit(humanize.Bytes(uint64(sv.maxBytes)))
	case len(sv.entries) > sv.maxPaths:
		return overLimit(humanize.Comma(int64(min(sv.maxPaths, maxNamed)/1000*1000)) + " files")
	}
	return sv.ctx.Err()
}
