package snapshot

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A view reaches files by their real paths and never follows a symbolic link,
// so a folder that was swapped for a link leads nowhere.
type view struct {
	// need holds the owner's permission bits that the view grants itself, until
	// close, on the user's folders that lack them. Without that, nothing could
	// take back a chmod -R 644.
	need     uint32
	unlocked map[string]uint32 // the true permissions of such folders

	path string // the folder that was entered last, or ""
	fd   int
}

// What a view may need.
const (
	asIs     = 0
	toLook   = 0o500
	toChange = 0o700
)

func newView(need uint32) *view {
	if os.Geteuid() == 0 {
		need = asIs
	}
	return &view{need: need, unlocked: map[string]uint32{}}
}

// close locks again what the view unlocked.
func (v *view) close() {
	v.need = asIs
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(v.unlocked))) {
		_ = v.chmod(path, v.unlocked[path]) // it may be gone
	}
	v.leave()
}

func (v *view) leave() {
	if v.path != "" {
		_ = unix.Close(v.fd)
		v.path = ""
	}
}

// enter returns a descriptor for folder, which is good until the next call.
func (v *view) enter(folder string) (int, error) {
	if folder == v.path {
		return v.fd, nil
	}
	v.leave()
	const flags = searchOnly | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	fd, err := unix.Open("/", flags, 0)
	reached := "/"
	for name := range strings.SplitSeq(folder, "/") {
		if name == "" || err != nil {
			continue
		}
		reached = child(reached, name)
		need := v.need
		if reached != folder {
			need &= toLook
		}
		v.unlock(fd, name, reached, need)
		parent := fd
		fd, err = unix.Openat(parent, name, flags, 0)
		_ = unix.Close(parent)
	}
	if err != nil {
		return -1, err
	}
	v.path, v.fd = folder, fd
	return fd, nil
}

func (v *view) unlock(parent int, name, path string, need uint32) {
	var st unix.Stat_t
	if need == asIs || unix.Fstatat(parent, name, &st, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return
	}
	n := nodeOf(&st)
	if !n.isFolder() || n.Mode&need == need || unix.Fchmodat(parent, name, n.perm()|need, 0) != nil {
		return
	}
	if _, already := v.unlocked[path]; !already {
		v.unlocked[path] = n.perm()
	}
}

// at calls act with the folder of path and its last name.
func (v *view) at(path string, act func(folder int, name string) error) error {
	fd, err := v.enter(filepath.Dir(path))
	if err == nil {
		err = act(fd, filepath.Base(path))
	}
	if err != nil {
		return &fs.PathError{Op: "access", Path: path, Err: err}
	}
	return nil
}

// between is at for two paths.
func (v *view) between(from, to string, act func(int, string, int, string) error) error {
	return v.at(from, func(folder int, fromName string) error {
		v.path = "" // the descriptor is ours now
		defer func() { _ = unix.Close(folder) }()
		fd, err := v.enter(filepath.Dir(to))
		if err != nil {
			return err
		}
		return act(folder, fromName, fd, filepath.Base(to))
	})
}

// stat returns the zero node for a path that is missing or lies behind a link.
func (v *view) stat(path string) (node, error) {
	var n node
	err := v.at(path, func(folder int, name string) error {
		var st unix.Stat_t
		if err := unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return err
		}
		if n = nodeOf(&st); !n.isSymlink() {
			return nil
		}
		target := make([]byte, unix.PathMax)
		length, err := unix.Readlinkat(folder, name, target)
		n.Target = string(target[:max(length, 0)])
		return err
	})
	for _, missing := range [...]error{unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.ENAMETOOLONG} {
		if err != nil && errors.Is(err, missing) {
			return node{}, nil
		}
	}
	if perm, found := v.unlocked[path]; found && n.isFolder() {
		n.Mode = n.kind() | perm
	}
	return n, err
}

// open does not wait, should path have become a pipe.
func (v *view) open(path string, flags int) (file *os.File, err error) {
	err = v.at(path, func(folder int, name string) error {
		fd, err := unix.Openat(folder, name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o600)
		if err == nil {
			file = os.NewFile(uintptr(fd), path)
		}
		return err
	})
	return file, err
}

func (v *view) names(folder string) ([]string, error) {
	if _, err := v.enter(folder); err != nil { // unlocks it
		return nil, err
	}
	file, err := v.open(folder, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(-1)
}

func (v *view) chmod(path string, perm uint32) error {
	return v.at(path, func(folder int, name string) error {
		var st unix.Stat_t
		if err := unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return err
		}
		delete(v.unlocked, path)
		if n := nodeOf(&st); n.isSymlink() || n.perm() == perm {
			return nil
		}
		return unix.Fchmodat(folder, name, perm, 0)
	})
}

// dress gives path the owner, mode and time of n. A zero time is left alone.
func (v *view) dress(path string, n node) error {
	now, err := v.stat(path)
	if err != nil {
		return err
	}
	return v.at(path, func(folder int, name string) error {
		// Only root can give a file away, and only its owner can set its time.
		// The plan has said so, and the contents matter more.
		if now.UID != n.UID || now.GID != n.GID {
			_ = unix.Fchownat(folder, name, int(n.UID), int(n.GID), unix.AT_SYMLINK_NOFOLLOW)
		}
		if n.Mtime != now.Mtime && (n.Mtime != 0 || !n.isFolder()) {
			mtime := unix.NsecToTimespec(n.Mtime)
			_ = unix.UtimesNanoAt(folder, name, []unix.Timespec{mtime, mtime}, unix.AT_SYMLINK_NOFOLLOW)
		}
		return errors.Unwrap(v.chmod(path, n.perm()))
	})
}

func (v *view) remove(path string, n node) error {
	flags := 0
	if n.isFolder() {
		flags = unix.AT_REMOVEDIR
	}
	return v.at(path, func(folder int, name string) error { return unix.Unlinkat(folder, name, flags) })
}
