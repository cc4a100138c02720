package snapshot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// copyChunk is how much is copied between two looks at the context.
	copyChunk = 8 << 20
	// digestBudget bounds what is read to fingerprint one command's output.
	// Beyond it, size and time alone tell whether a file changed later.
	digestBudget = 128 << 20
)

// fill gives the empty file to the contents and extended attributes of from.
func fill(ctx context.Context, to, from *os.File, advance func(int64)) error {
	defer copyAttributes(to, from)
	if reflink(to, from) == nil {
		return nil
	}
	for ctx.Err() == nil {
		n, err := io.CopyN(to, from, copyChunk)
		advance(n)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// copyAttributes carries over those that the user and the file system allow.
func copyAttributes(to, from *os.File) {
	size, err := unix.Flistxattr(int(from.Fd()), nil)
	if err != nil || size == 0 {
		return
	}
	names, value := make([]byte, size), make([]byte, 64<<10)
	size, _ = unix.Flistxattr(int(from.Fd()), names)
	for name := range strings.SplitSeq(string(names[:max(size, 0)]), "\x00") {
		if n, err := unix.Fgetxattr(int(from.Fd()), name, value); err == nil {
			_ = unix.Fsetxattr(int(to.Fd()), name, value[:n], 0)
		}
	}
}

// copyTo copies from into a new private file.
func copyTo(ctx context.Context, path string, from *os.File, advance func(int64)) error {
	if cloneTo(path, from) == nil {
		return nil
	}
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(fill(ctx, to, from, advance), to.Close())
}

func unwatched(int64) {}

// openBlob opens saved contents. A hard link has the mode of the file it was.
func openBlob(path string) (*os.File, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) && os.Chmod(path, 0o600) == nil {
		return os.Open(path)
	}
	return file, err
}

// digest fingerprints up to limit bytes of a file that was just opened, and
// closes it. It returns "" if they cannot be read.
func digest(file *os.File, limit int64) string {
	if file == nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	buffer := make([]byte, min(limit+1, 64<<10))
	if _, err := io.CopyBuffer(hash, io.LimitReader(file, limit), buffer); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func (v *view) digest(path string, size int64) string {
	file, _ := v.open(path, unix.O_RDONLY)
	return digest(file, size)
}

// startsBlob reports whether the size bytes at path are the start of a blob.
func (v *view) startsBlob(path string, size int64, blob string) bool {
	file, _ := openBlob(blob)
	sum := digest(file, size)
	return sum != "" && sum == v.digest(path, size)
}

// holds reports whether path, whose state is now, is still as recorded.
func (v *view) holds(path string, now, recorded node) bool {
	return now.resembles(recorded) && (recorded.Sum == "" || recorded.Sum == v.digest(path, now.Size))
}

// fingerprint takes the digests by which later edits will be noticed.
func (v *view) fingerprint(list []*entry) {
	moved := destinations(list)
	budget := int64(digestBudget)
	for _, e := range list {
		if e.After.isFile() && !e.is(adjusted|bystander) && !moved[e.Path] && e.After.Size <= budget {
			budget -= e.After.Size
			e.After.Sum = v.digest(e.Path, e.After.Size)
		}
	}
}

// destinations lists the paths that files were moved to.
func destinations(list []*entry) map[string]bool {
	moved := map[string]bool{}
	for _, e := range list {
		if e.Before.MovedTo != "" {
			moved[e.Before.MovedTo] = true
		}
	}
	return moved
}
