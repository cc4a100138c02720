package rehearsal

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/nlsh-project/nlsh/safety/internal/change"
)

// An item is a file or a whole folder that is only on one side.
type item struct {
	path     string // as the user knows it
	stored   string // where the stage can read it
	info     fs.FileInfo
	children []*item
	replaces *item // the file that was at this path before, if any

	print   string
	renamed bool
}

func readItem(path, stored string) *item {
	info, err := os.Lstat(stored)
	if err != nil {
		return nil
	}
	return &item{path: path, stored: stored, info: info}
}

// grow reads all that is beneath an item.
func (it *item) grow() *item {
	if it.info.IsDir() {
		for _, name := range names(it.stored) {
			if child := readItem(filepath.Join(it.path, name), it.stored+"/"+name); child != nil {
				it.children = append(it.children, child.grow())
			}
		}
	}
	return it
}

// walk visits an item and, where visit returns true, its children.
func (it *item) walk(visit func(*item) bool) {
	if visit(it) {
		for _, child := range it.children {
			child.walk(visit)
		}
	}
}

// fingerprint is what a rename leaves alone. An overlay gives no inode to go by.
func (it *item) fingerprint() string {
	if it.print == "" {
		hash := sha256.New()
		fmt.Fprintln(hash, it.info.Mode().Type(), it.target())
		if it.info.Mode().IsRegular() || it.info.IsDir() && len(it.children) == 0 {
			fmt.Fprintln(hash, it.size(), it.info.ModTime().UnixNano(), it.read(4096))
		}
		for _, child := range it.children {
			fmt.Fprintln(hash, child.info.Name(), child.fingerprint())
		}
		it.print = string(hash.Sum(nil))
	}
	return it.print
}

func (it *item) size() int64 {
	if it.info.Mode().IsRegular() {
		return it.info.Size()
	}
	return 0
}

func (it *item) target() string {
	target, _ := os.Readlink(it.stored)
	return target
}

func (it *item) owner() string {
	st := it.info.Sys().(*syscall.Stat_t)
	return fmt.Sprintf("%d:%d", st.Uid, st.Gid)
}

func (it *item) change(kind change.Kind) change.Change {
	c := change.Change{Kind: kind, Path: it.path, Folder: it.info.IsDir(), Bytes: it.size()}
	if !c.Folder {
		c.Files = 1
	}
	return c
}

func names(folder string) []string {
	entries, _ := os.ReadDir(folder)
	list := make([]string, len(entries))
	for i, entry := range entries {
		list[i] = entry.Name()
	}
	return list
}
