package snapshot

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A node is the state of one path. The zero node is a path that does not exist.
type node struct {
	Mode         uint32 // type and permissions, as in stat(2)
	UID, GID     uint32
	Size         int64
	Mtime, Ctime int64 // nanoseconds
	Dev, Ino     uint64
	Links        uint64
	Target       string // of a symbolic link

	Blob    int    // numbers the saved contents, from 1
	Sum     string // digest of the contents, if one was taken
	MovedTo string // where the file is to be found, in place of a blob
}

func nodeOf(st *unix.Stat_t) node {
	//nolint:unconvert // the field types differ between platforms
	n := node{
		Mode: uint32(st.Mode), UID: st.Uid, GID: st.Gid, Mtime: st.Mtim.Nano(), Ctime: st.Ctim.Nano(),
		Dev: uint64(st.Dev), Ino: st.Ino, Links: uint64(st.Nlink),
	}
	if n.isFile() {
		n.Size = st.Size
	}
	return n
}

func (n node) kind() uint32     { return n.Mode & unix.S_IFMT }
func (n node) perm() uint32     { return n.Mode &^ unix.S_IFMT }
func (n node) exists() bool     { return n.Mode != 0 }
func (n node) isFile() bool     { return n.kind() == unix.S_IFREG }
func (n node) isFolder() bool   { return n.kind() == unix.S_IFDIR }
func (n node) isSymlink() bool  { return n.kind() == unix.S_IFLNK }
func (n node) isPipe() bool     { return n.kind() == unix.S_IFIFO }
func (n node) hardLinked() bool { return n.isFile() && n.Links > 1 }

// special is true of sockets and devices, which undo cannot make.
func (n node) special() bool {
	return n.exists() && !n.isFile() && !n.isFolder() && !n.isSymlink() && !n.isPipe()
}

// resembles compares what a restore brings back. It leaves out the inode, which
// a restore replaces, and the time of anything but a file: a folder's time moves
// with its entries, and a pipe's with its traffic.
func (n node) resembles(o node) bool {
	return n.Mode == o.Mode && n.UID == o.UID && n.GID == o.GID && n.Target == o.Target &&
		n.Size == o.Size && (!n.isFile() || n.Mtime == o.Mtime)
}

func (n node) sameInode(o node) bool {
	return n.exists() && n.kind() == o.kind() && n.Dev == o.Dev && n.Ino == o.Ino
}

// An identity is shared by the hard links to one file. Inode numbers are
// reused, so it holds more than the number.
type identity struct {
	dev, ino    uint64
	size, mtime int64
}

func (n node) identity() identity { return identity{n.Dev, n.Ino, n.Size, n.Mtime} }

// An entry is a path with its states on both sides of a command.
type entry struct {
	Path          string
	Before, After node
	Marks         marks
}

// marks are stored, so their values are fixed.
type marks uint16

const (
	// Set by the survey, before the command.
	named    marks = 1 << iota // its mode, owner and times are at stake
	contents                   // so are its contents
	listed                     // every name in this folder has an entry
	ignored                    // neither saved nor restored, with all beneath it
	linked                     // the blob is a hard link to the file

	// Set afterwards.
	bystander // unchanged: recorded for a folder's time, or as a name to link to
	adjusted  // only the mode, owner or times changed
	rewritten // must be written in place, as a new inode would not be the same file
	uncertain // changed after nlsh died, perhaps not by the command
)

func (e *entry) is(m marks) bool { return e.Marks&m != 0 }

// bothFolders is true of a folder that stayed where it was.
func (e *entry) bothFolders() bool {
	return e.Before.isFolder() && e.After.isFolder() && e.Before.MovedTo == "" && e.After.MovedTo == ""
}

// entries is a set of entries by path.
type entries map[string]*entry

// sorted puts every folder before its contents.
func (es entries) sorted() []*entry {
	list := make([]*entry, 0, len(es))
	for _, e := range es {
		list = append(list, e)
	}
	slices.SortFunc(list, func(a, b *entry) int { return strings.Compare(a.Path, b.Path) })
	return list
}

func (es entries) parent(path string) *entry { return es[filepath.Dir(path)] }

// child is filepath.Join for a clean folder and a plain name.
func child(folder, name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }
