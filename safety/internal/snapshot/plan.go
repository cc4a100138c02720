package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/nlsh-project/nlsh/safety/internal/change"
	"github.com/nlsh-project/nlsh/safety/internal/effect"
)

// Request is a command that is about to run.
type Request struct {
	Command string
	Folder  string
	Effects effect.Set
	// BlindToLinks says that the command cannot notice a file's link count or
	// change time, both of which a hard link alters.
	BlindToLinks bool
}

// Plan says how much of a command a snapshot would take back.
type Plan struct {
	// Saves is set when there is something that can be saved.
	Saves bool
	// Gaps says what could not be taken back, and why.
	Gaps []string

	request Request
	files   []effect.File
	sweep   bool
}

// Plan looks at the files and changes nothing.
func (s *Store) Plan(ctx context.Context, request Request) *Plan {
	effects := request.Effects
	p := &Plan{request: request, files: resolve(effects.Files), sweep: len(effects.Untracked) > 0}
	if effects.ShredsUnnamed {
		p.Gaps = []string{"it shreds files that are known only at run time, so no copy of anything is kept"}
		return p
	}
	if len(p.files) > 0 || p.sweep {
		if err := s.measure(ctx, p); err != nil {
			p.Saves, p.Gaps = false, append(p.Gaps, err.Error())
		}
	}
	if effects.Root && os.Geteuid() != 0 && p.Saves {
		p.Gaps = append(p.Gaps, "it runs as root, and undo restores only what you may change yourself")
	}
	for _, what := range effects.Irreversible {
		p.Gaps = append(p.Gaps, "it "+what)
	}
	if len(effects.Irreversible) == 0 && len(shredded(p.files)) > 0 {
		p.Gaps = append(p.Gaps, "it shreds files, of which no copy is kept")
	}
	p.Gaps = slices.Compact(p.Gaps)
	return p
}

func (s *Store) measure(ctx context.Context, p *Plan) error {
	sv, err := s.survey(ctx, p, p.sweep)
	if p.sweep {
		gap := "only the working folder and the files it names are saved"
		if len(p.files) == 0 {
			gap = "only the working folder is saved"
		}
		if err != nil {
			gap = "the working folder cannot be saved"
			if limit, over := errors.AsType[overLimit](err); over {
				gap = "the working folder is over the limit of " + string(limit)
			}
			p.sweep = false
			sv, err = s.survey(ctx, p, false)
		}
		p.Gaps = append(p.Gaps, "it "+p.request.Effects.Untracked[0]+", and "+gap)
	}
	if err != nil {
		return err
	}
	gaps, covered := sv.gaps(p)
	p.Gaps = append(p.Gaps, gaps...)
	if p.Saves = covered > 0; !p.Saves {
		return nil
	}
	return sv.checkRoom(p)
}

// mayLink reports whether hard links can stand in for copies.
func (p *Plan) mayLink() bool {
	return p.request.BlindToLinks && len(p.request.Effects.Untracked) == 0 && onlyUnlinks(p.files)
}

func (sv *survey) checkRoom(p *Plan) error {
	var disk unix.Statfs_t
	var stat unix.Stat_t
	folder := nearest(sv.store)
	if err := errors.Join(unix.Access(folder, unix.W_OK), unix.Stat(folder, &stat)); err != nil || !nodeOf(&stat).isFolder() {
		return refusal("snapshots cannot be written to " + sv.store)
	}
	needed, mayLink := int64(4096+200*len(sv.entries)), p.mayLink()
	for _, e := range sv.entries {
		if n := e.Before; e.is(contents) && !e.is(ignored) && (!mayLink || n.Links > 1 || n.Dev != nodeOf(&stat).Dev) {
			needed += n.Size
		}
	}
	if unix.Statfs(folder, &disk) != nil || disk.Blocks == 0 {
		return nil // the size is not known, so the save must find out
	}
	if free := disk.Bavail * uint64(disk.Bsize); uint64(needed) > free {
		return refusal(fmt.Sprintf("saving needs %s, and the disk that holds %s has %s free",
			humanize.Bytes(uint64(needed)), sv.store, humanize.Bytes(free)))
	}
	return nil
}

// display shortens a path inside the working folder.
func (p *Plan) display(path string) string {
	if folder := realPath(p.request.Folder); path != folder && change.Within(path, folder) {
		return strings.TrimPrefix(path[len(folder):], string(filepath.Separator))
	}
	return path
}

// gaps names what the survey found that a restore would not bring back, and
// counts the paths that it would.
func (sv *survey) gaps(p *Plan) (notes []string, covered int) {
	unseen := unseenLinks(sv.entries, func(e *entry) node { return e.Before })
	user := uint32(os.Geteuid())
	paths := map[string][]string{}
	for _, e := range sv.entries {
		n, reason, saved := e.Before, "", false
		switch {
		case sv.skip[e.Path] || sv.doomed[n.identity()] || !e.is(named) && n.exists():
		case e.is(ignored), user != 0 && e.is(contents) && n.isFile() && !readable(e, user):
			reason = "cannot be read"
		case n.special() && e.is(contents):
			reason = "is a socket or a device"
		case user != 0 && n.exists() && n.UID != user && n.MovedTo == "":
			reason, saved = "belongs to another user, and may come back as yours", true
		case e.is(contents) && unseen[n.identity()] > 0:
			reason, saved = "has hard links elsewhere, and may come back as a separate file", true
		default:
			saved = true
		}
		if saved {
			covered++
		}
		if reason != "" {
			paths[reason] = append(paths[reason], e.Path)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(paths)) {
		note := p.display(slices.Min(paths[reason])) + " " + reason
		if more := len(paths[reason]) - 1; more > 0 {
			note += fmt.Sprintf(" (and %d more)", more)
		}
		notes = append(notes, note)
	}
	return notes, covered
}

func readable(e *entry, user uint32) bool {
	if e.Before.UID == user {
		return e.Before.Mode&0o400 != 0
	}
	return unix.Access(e.Path, unix.R_OK) == nil
}
