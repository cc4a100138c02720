package snapshot

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nlsh-project/nlsh/safety/internal/change"
)

// Kept is a path that a restore leaves as it is.
type Kept struct {
	Path, Why string
	// Earlier is a file that holds the contents from before the command, or "".
	Earlier string
}

// Restoration is an undo that has been worked out but not yet carried out.
type Restoration struct {
	Head    Head
	Changes []change.Change
	Kept    []Kept

	store *Store
	// Each step's Before is the path as it is now, and its After what it will be.
	steps entries
}

// Prepare works out how to take back a snapshot.
func (s *Store) Prepare(ctx context.Context, id int) (*Restoration, error) {
	all, err := s.records()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(all, func(r *record) bool { return r.ID == id })
	if at < 0 {
		return nil, fmt.Errorf("there is no snapshot %d", id)
	}
	list, err := all[at].readEntries(changesFile)
	if err != nil {
		return nil, err
	}
	p := planner{record: all[at], view: newView(toLook), recorded: entries{}, steps: entries{}, kept: map[string]string{}}
	defer p.view.close()
	for _, e := range list {
		p.recorded[e.Path] = e
	}
	p.contested = p.record.contested(all)
	for _, e := range list {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p.consider(e)
	}
	p.spareRepositories()
	for p.dropImpossible(list) {
	}
	p.addFolders()
	return &Restoration{Head: p.record.Head, Changes: describe(p.steps.sorted()), Kept: p.report(), store: s, steps: p.steps}, nil
}

// contested lists what other commands changed while this one ran. A sweep of
// the working folder cannot tell their work from its own.
func (r *record) contested(all []*record) pathSet {
	paths := pathSet{}
	for _, other := range all {
		if !r.Swept || other == r || !other.Started.Before(r.Finished) || !r.Started.Before(other.Finished) {
			continue
		}
		changes, _ := other.readEntries(changesFile)
		for _, e := range changes {
			if !e.is(bystander) && !e.bothFolders() {
				paths[e.Path] = true
			}
		}
	}
	return paths
}

type planner struct {
	record    *record
	view      *view
	recorded  entries
	contested pathSet
	steps     entries
	kept      map[string]string // why, by path
}

func (p *planner) keep(path, why string) {
	if e := p.recorded[path]; e != nil && !e.is(bystander) {
		p.kept[path] = why
	}
	delete(p.steps, path)
}

// consider makes a step of an entry, unless the path has moved on.
func (p *planner) consider(e *entry) {
	now, err := p.view.stat(e.Path)
	step := &entry{Path: e.Path, Before: now, After: e.Before, Marks: e.Marks & (bystander | adjusted | rewritten)}
	switch {
	case err != nil:
		p.keep(e.Path, "cannot be reached")
	case e.bothFolders() && now.isFolder():
		p.considerFolder(e, step)
	case !p.view.holds(e.Path, now, e.After):
		if !p.alreadyBefore(e, now) {
			p.keep(e.Path, "changed since")
		} else if now.isFile() || now.isFolder() {
			step.Marks, step.After.MovedTo = bystander, ""
			p.steps[e.Path] = step
		}
	case e.is(uncertain):
		p.keep(e.Path, "changed after nlsh stopped, perhaps not by this command")
	case p.contested.covers(e.Path):
		p.keep(e.Path, "changed by another command at the same time")
	case !p.restorable(e):
		p.keep(e.Path, "was not saved")
	default:
		step.Before.Sum = e.After.Sum
		p.steps[e.Path] = step
	}
}

func (p *planner) considerFolder(e, step *entry) {
	now := step.Before
	if e.is(uncertain) || !now.resembles(e.After) {
		if !now.resembles(e.Before) {
			p.keep(e.Path, "changed since")
		}
		step.After, step.Marks = now, bystander
	}
	if step.After.Mtime = e.Before.Mtime; now.Mtime != e.After.Mtime {
		step.After.Mtime = 0
	}
	p.steps[e.Path] = step
}

func (p *planner) alreadyBefore(e *entry, now node) bool {
	return now.resembles(e.Before) && (e.Before.Blob == 0 || p.view.startsBlob(e.Path, now.Size, p.record.blob(e.Before.Blob)))
}

func (p *planner) restorable(e *entry) bool {
	if e.is(adjusted|bystander) || e.Before.MovedTo != "" {
		return true
	}
	if e.Before.isFile() {
		return p.earlier(e) != ""
	}
	return !e.Before.special()
}

// earlier returns the blob of an entry, if it is there and whole.
func (p *planner) earlier(e *entry) string {
	blob := p.record.blob(e.Before.Blob)
	// A program that had the file open can go on writing to a linked blob.
	if info, err := os.Lstat(blob); err != nil || info.Size() < e.Before.Size && !e.is(linked) {
		return ""
	}
	return blob
}

// dropImpossible takes out the steps that depend on a path that is being kept,
// and reports whether there were any.
func (p *planner) dropImpossible(list []*entry) bool {
	count := len(p.steps)
	for _, e := range list {
		step, source := p.steps[e.Path], e.Before.MovedTo
		if step != nil && step.After.exists() && !p.willBeFolder(filepath.Dir(e.Path)) {
			p.keep(e.Path, "its folder is gone")
			step = nil
		}
		switch from := p.steps[source]; {
		case source == "" || step == nil && from == nil || step != nil && step.is(bystander):
		case step == nil:
			p.keep(source, "cannot go back to "+e.Path)
		case from == nil || from.is(bystander):
			p.keep(e.Path, "was moved to "+source+", which changed since")
		default:
			step.After, from.Before.MovedTo = from.Before, e.Path
			step.After.MovedTo = source
		}
	}
	for _, e := range slices.Backward(list) {
		if step := p.steps[e.Path]; step != nil && step.vacatesFolder() && !p.willBeEmpty(e.Path) {
			p.keep(e.Path, "holds later work")
		}
	}
	return len(p.steps) < count
}

// vacatesFolder is true of a step that removes a folder.
func (e *entry) vacatesFolder() bool {
	return e.Before.isFolder() && e.Before.MovedTo == "" && !e.bothFolders()
}

func (p *planner) willBeFolder(path string) bool {
	if step := p.steps[path]; step != nil {
		return step.After.isFolder()
	}
	now, _ := p.view.stat(path)
	return now.isFolder()
}

func (p *planner) willBeEmpty(folder string) bool {
	names, err := p.view.names(folder)
	return err == nil && !slices.ContainsFunc(names, func(name string) bool {
		step := p.steps[child(folder, name)]
		return step == nil || step.After.exists()
	})
}

// addFolders makes a step of each folder that is worked in, so that the journal
// knows its mode and time.
func (p *planner) addFolders() {
	for _, step := range p.steps.sorted() {
		if folder := filepath.Dir(step.Path); p.steps[folder] == nil && !step.is(bystander) {
			now, _ := p.view.stat(folder)
			p.steps[folder] = &entry{Path: folder, Before: now, After: now, Marks: bystander}
		}
	}
}

func (p *planner) report() []Kept {
	var kept []Kept
	for _, path := range slices.Sorted(maps.Keys(p.kept)) {
		k := Kept{Path: path, Why: p.kept[path]}
		if e := p.recorded[path]; e != nil {
			k.Earlier = p.earlier(e)
		}
		kept = append(kept, k)
	}
	return kept
}
