package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// maxFailures is how many failures an error spells out.
const maxFailures = 5

var errChanged = errors.New("it changed while undo was under way")

// A restorer takes each step's path from its Before to its After. Every action
// is atomic, bar a rewrite, and first checks where the path stands, so a run
// that was cut short can simply be repeated.
type restorer struct {
	journal, source *record
	steps           []*entry
	resumed         bool

	view     *view
	names    map[identity]string // a restored name of each file that has several
	failed   map[*entry]bool
	failures []error
}

// run returns the steps that were made, with the states they led to.
func (r *restorer) run(ctx context.Context) (done []*entry, err error) {
	r.names, r.failed = map[identity]string{}, map[*entry]bool{}
	backward := slices.Clone(r.steps)
	slices.Reverse(backward)
	r.each(ctx, r.steps, r.makeWay)
	r.each(ctx, r.steps, r.move)
	r.each(ctx, backward, r.clear)
	r.each(ctx, r.steps, r.adjust)
	r.each(ctx, r.steps, r.put)
	r.each(context.WithoutCancel(ctx), backward, r.closeFolder)

	r.view.leave()
	r.view.need &= toLook
	for _, step := range r.steps {
		now, err := r.view.stat(step.Path)
		vacated := step.Before.exists() && !now.exists()
		if err == nil && (vacated || !r.failed[step] && now.kind() == step.After.kind()) {
			made := *step
			made.After = now
			done = append(done, &made)
		}
	}
	if extra := len(r.failures) - maxFailures; extra > 0 {
		r.failures = append(r.failures[:maxFailures], fmt.Errorf("and %d more", extra))
	}
	return done, errors.Join(append(r.failures, ctx.Err())...)
}

// each makes one pass over the steps that have not failed.
func (r *restorer) each(ctx context.Context, steps []*entry, act func(context.Context, *entry) error) {
	for _, step := range steps {
		if r.failed[step] {
			continue
		}
		if ctx.Err() != nil {
			r.failed[step] = !step.After.isFolder()
			continue
		}
		if err := act(ctx, step); err != nil {
			if failure, ok := errors.AsType[*fs.PathError](err); ok {
				err = failure.Err
			}
			r.failed[step] = true
			r.failures = append(r.failures, fmt.Errorf("cannot restore %s: %w", step.Path, err))
		}
	}
}

// stage is where a file is put together, beside its final name.
func (r *restorer) stage(folder string) string {
	return child(folder, ".nlsh-undo-"+strconv.FormatInt(r.journal.Started.UnixNano(), 36))
}

// makeWay makes the missing folders, which a move may need.
func (r *restorer) makeWay(_ context.Context, step *entry) error {
	if r.resumed && (step.Before.isFolder() || step.After.isFolder()) {
		_ = r.view.remove(r.stage(step.Path), node{}) // there is at most one
	}
	if step.After.isFolder() && step.After.MovedTo == "" && !step.Before.exists() {
		_ = r.mkdir(step.Path) // if a file is in the way, put tries again
	}
	return nil
}

func (r *restorer) mkdir(path string) error {
	return r.view.at(path, func(folder int, name string) error { return unix.Mkdirat(folder, name, 0o700) })
}

func (r *restorer) move(_ context.Context, step *entry) error {
	from := step.After.MovedTo
	if from == "" {
		return nil
	}
	source, err := r.view.stat(from)
	now, other := r.view.stat(step.Path)
	switch {
	case err != nil || other != nil:
		return errors.Join(err, other)
	case now.sameInode(step.After):
		return nil
	case !source.sameInode(step.After) || now.exists() && !r.untouched(step, now):
		return errChanged
	}
	defer r.view.leave() // it may be inside what moves
	return r.view.between(from, step.Path, unix.Renameat)
}

// untouched reports whether a path is still what the journal saved.
func (r *restorer) untouched(step *entry, now node) bool {
	return step.Before.MovedTo == "" && r.view.holds(step.Path, now, step.Before)
}

// clear removes what must go and cannot be replaced in one move.
func (r *restorer) clear(_ context.Context, step *entry) error {
	before, after := step.Before, step.After
	if !before.exists() || after.MovedTo != "" || after.exists() && before.isFolder() == after.isFolder() {
		return nil
	}
	now, err := r.view.stat(step.Path)
	switch {
	case err != nil || !now.exists() || now.kind() == after.kind():
		return err
	case now.isFolder() && step.vacatesFolder(): // rmdir spares one that is not empty
	case !r.untouched(step, now):
		return errChanged
	}
	return r.view.remove(step.Path, now)
}

// adjust deals with the files that keep their inode.
func (r *restorer) adjust(ctx context.Context, step *entry) error {
	if !step.is(bystander|adjusted|rewritten) || step.After.isFolder() {
		return nil
	}
	now, err := r.view.stat(step.Path)
	switch {
	case err != nil:
	case step.is(bystander):
		if !now.resembles(step.After) {
			return nil
		}
	case step.is(rewritten):
		err = r.rewrite(ctx, step, now)
	case now.resembles(step.Before) || now.sameInode(step.Before) && now.Mtime == step.After.Mtime:
		err = r.view.dress(step.Path, step.After)
	default:
		err = errChanged
	}
	if err == nil && step.After.isFile() {
		r.names[step.After.identity()] = step.Path
	}
	return err
}

// rewrite fills the file itself, for the sake of its other names or its owner.
func (r *restorer) rewrite(ctx context.Context, step *entry, now node) error {
	blob := r.source.blob(step.After.Blob)
	// Half a rewrite, or a whole one through another name, is a prefix of the blob.
	if !r.untouched(step, now) && (!now.isFile() || !r.view.startsBlob(step.Path, now.Size, blob)) {
		return errChanged
	}
	_ = r.view.chmod(step.Path, now.perm()|0o200) // not ours to change if it is another user's
	if err := r.write(context.WithoutCancel(ctx), step.Path, blob, unix.O_TRUNC); err != nil {
		return err
	}
	return r.view.dress(step.Path, step.After)
}

func (r *restorer) write(ctx context.Context, path, blob string, flags int) error {
	from, err := openBlob(blob)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := r.view.open(path, unix.O_WRONLY|flags)
	if err != nil {
		return err
	}
	return errors.Join(fill(ctx, to, from, unwatched), to.Close())
}

// put brings back what was deleted or replaced.
func (r *restorer) put(ctx context.Context, step *entry) error {
	want := step.After
	if !want.exists() || want.MovedTo != "" || step.is(bystander|adjusted|rewritten) {
		return nil
	}
	now, err := r.view.stat(step.Path)
	switch {
	case err != nil:
		return err
	case want.isFolder() && now.isFolder() && !now.sameInode(step.Before):
		return nil
	case want.isFolder():
		return r.mkdir(step.Path)
	case !now.exists() || r.untouched(step, now):
		err = r.replace(ctx, step, now)
	case !now.resembles(want):
		err = errChanged
	}
	if err == nil && want.hardLinked() {
		r.names[want.identity()] = step.Path
	}
	return err
}

func (r *restorer) replace(ctx context.Context, step *entry, was node) error {
	staged := r.stage(filepath.Dir(step.Path))
	// The name outlives a failure, and also a rename between two links to one file.
	defer func() { _ = r.view.remove(staged, node{}) }()
	if err := r.build(ctx, staged, step.After); err != nil {
		return err
	}
	if now, err := r.view.stat(step.Path); err != nil || !now.resembles(was) {
		return errChanged // a large file takes time
	}
	return r.view.at(staged, func(folder int, name string) error {
		return unix.Renameat(folder, name, folder, filepath.Base(step.Path))
	})
}

func (r *restorer) build(ctx context.Context, path string, n node) (err error) {
	other := r.names[n.identity()]
	switch {
	case n.isSymlink():
		err = r.view.at(path, func(folder int, name string) error { return unix.Symlinkat(n.Target, folder, name) })
	case n.isPipe():
		err = r.view.at(path, func(folder int, name string) error { return mkfifo(folder, name, path) })
	case n.hardLinked() && other != "" && r.view.between(other, path, link) == nil:
		return nil
	default:
		err = r.write(ctx, path, r.source.blob(n.Blob), unix.O_CREAT|unix.O_EXCL)
	}
	if err != nil {
		return err
	}
	return r.view.dress(path, n)
}

func link(fromFolder int, from string, toFolder int, to string) error {
	return unix.Linkat(fromFolder, from, toFolder, to, 0)
}

// closeFolder sets a folder's mode and time, once nothing more happens in it.
func (r *restorer) closeFolder(_ context.Context, step *entry) error {
	if !step.After.isFolder() || step.After.MovedTo != "" {
		return nil
	}
	if now, err := r.view.stat(step.Path); err != nil || !now.isFolder() {
		return err
	}
	return r.view.dress(step.Path, step.After)
}
