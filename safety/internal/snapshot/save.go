package snapshot

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// heartbeat is how often a running command's record is stamped. If nlsh dies,
// only what changed before the last stamp is known to be the command's work.
const heartbeat = 200 * time.Millisecond

// Pending is the snapshot of a command that has yet to finish.
type Pending struct {
	store   *Store
	record  *record
	entries []*entry
	stop    func()
}

// Save looks at the files afresh and saves them. It returns nil if the plan
// saves nothing. progress, which may be nil, is told of the bytes saved so far.
func (s *Store) Save(ctx context.Context, p *Plan, progress func(done, total int64)) (*Pending, error) {
	if doomed := shredded(p.files); len(doomed) > 0 {
		s.forget(ctx, doomed)
	}
	if !p.Saves {
		return nil, nil
	}
	if _, err := s.records(); err != nil { // completes any undo that was cut short
		return nil, err
	}
	r, err := s.create(Head{Command: Text(p.request.Command), Folder: Text(p.request.Folder), Started: time.Now(), Swept: p.sweep})
	if err != nil {
		return nil, err
	}
	list, err := s.saveInto(ctx, r, p, progress)
	if err != nil {
		defer r.release()
		return nil, errors.Join(err, r.discard())
	}
	return &Pending{store: s, record: r, entries: list, stop: r.beat()}, nil
}

func (s *Store) saveInto(ctx context.Context, r *record, p *Plan, progress func(done, total int64)) ([]*entry, error) {
	sv, err := s.survey(ctx, p, p.sweep)
	if err != nil {
		return nil, err
	}
	list := sv.entries.sorted()
	v := newView(asIs)
	defer v.close()
	sr := saver{record: r, view: v, mayLink: p.mayLink(), skipUnreadable: true, total: sv.bytes, progress: progress}
	return list, sr.commit(ctx, list)
}

// A saver fills a new record.
type saver struct {
	record         *record
	view           *view
	mayLink        bool
	skipUnreadable bool // the plan has told the user about them
	done, total    int64
	progress       func(done, total int64)
}

// commit saves the contents that are at stake, then the entries, then the head.
func (s *saver) commit(ctx context.Context, list []*entry) error {
	blobs := shelves{record: s.record}
	defer blobs.close()
	shared := map[identity]int{}
	for i, e := range list {
		if !e.is(contents) || e.is(ignored) || !e.Before.isFile() {
			continue
		}
		end := s.done + e.Before.Size
		if shared[e.Before.identity()] == 0 {
			err := s.keep(ctx, e, &blobs, i+1)
			if err != nil && !s.excuses(e, err) {
				return err
			}
			if e.Before.hardLinked() {
				shared[e.Before.identity()] = e.Before.Blob
			}
		}
		s.advance(end - s.done)
	}
	for _, e := range list {
		if e.Before.hardLinked() {
			e.Before.Blob = shared[e.Before.identity()]
		}
	}
	if err := s.record.writeEntries(beforeFile, list); err != nil {
		return err
	}
	return s.record.writeHead()
}

func (s *saver) excuses(e *entry, err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && failure.Path == e.Path &&
		(errors.Is(err, fs.ErrNotExist) || s.skipUnreadable && errors.Is(err, fs.ErrPermission))
}

func (s *saver) advance(bytes int64) {
	if s.done += bytes; s.progress != nil {
		s.progress(min(s.done, s.total), s.total)
	}
}

// keep saves one file. One that has other names is never linked, since a write
// through any of them would reach the snapshot.
func (s *saver) keep(ctx context.Context, e *entry, blobs *shelves, number int) error {
	shelf, err := blobs.open(number)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if s.mayLink && e.Before.Links == 1 && !e.is(rewritten) {
		if s.view.at(e.Path, func(folder int, name string) error {
			return unix.Linkat(folder, name, shelf, strconv.Itoa(number), 0)
		}) == nil {
			e.Before.Blob = number
			e.Marks |= linked
			return nil
		}
	}
	file, err := s.view.open(e.Path, unix.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := copyTo(ctx, s.record.blob(number), file, s.advance); err != nil {
		return err
	}
	e.Before.Blob = number
	return nil
}

// beat stamps the record until stop is called.
func (r *record) beat() (stop func()) {
	stamp := func() { _ = os.Chtimes(r.file(lockFile), time.Time{}, time.Now()) }
	stamp()
	done := make(chan struct{})
	go func() {
		for ticks := time.Tick(heartbeat); ; stamp() {
			select {
			case <-done:
				return
			case <-ticks:
			}
		}
	}()
	return func() { close(done) }
}

func (r *record) lastHeartbeat() time.Time {
	info, err := os.Stat(r.file(lockFile))
	if err != nil {
		return r.Started
	}
	return info.ModTime()
}
