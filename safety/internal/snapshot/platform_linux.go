package snapshot

import (
	"os"

	"golang.org/x/sys/unix"
)

// searchOnly opens a folder that may be crossed but not read.
const searchOnly = unix.O_PATH

// reflink makes the empty file to share from's blocks.
func reflink(to, from *os.File) error { return unix.IoctlFileClone(int(to.Fd()), int(from.Fd())) }

// cloneTo is how macOS makes a reflink.
func cloneTo(string, *os.File) error { return unix.ENOTSUP }

func mkfifo(folder int, name, _ string) error { return unix.Mkfifoat(folder, name, 0o600) }
