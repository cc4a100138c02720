package snapshot

import (
	"os"

	"golang.org/x/sys/unix"
)

const searchOnly = unix.O_RDONLY

// reflink is how Linux makes a clone.
func reflink(_, _ *os.File) error { return unix.ENOTSUP }

// cloneTo makes a new file that shares from's blocks.
func cloneTo(path string, from *os.File) error {
	return unix.Fclonefileat(int(from.Fd()), unix.AT_FDCWD, path, 0)
}

// mkfifo goes by path, as macOS 12 has no mkfifoat. The folder was just checked.
func mkfifo(_ int, _, path string) error { return unix.Mkfifo(path, 0o600) }
