package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// shelfSize is how many blobs share a folder. While its names fit in one block,
// ext4 links a file in less than half the time.
const shelfSize = 200

func (r *record) shelf(number int) string {
	return r.file(blobFolder + "/" + strconv.Itoa(number/shelfSize))
}

func (r *record) blob(number int) string { return r.shelf(number) + "/" + strconv.Itoa(number) }

// keepOnly deletes the blobs that are not needed.
func (r *record) keepOnly(needed map[int]bool) error {
	folders, err := os.ReadDir(r.file(blobFolder))
	for _, folder := range folders {
		shelf := r.file(blobFolder + "/" + folder.Name())
		blobs, listing := os.ReadDir(shelf)
		err = errors.Join(err, listing)
		for _, blob := range blobs {
			if number, _ := strconv.Atoi(blob.Name()); !needed[number] {
				err = errors.Join(err, os.Remove(shelf+"/"+blob.Name()))
			}
		}
	}
	return err
}

// shelves keeps open the folder of the blob that was used last.
type shelves struct {
	record *record
	index  int
	folder *os.File
}

// open returns a descriptor for a blob's folder, which it makes if need be.
func (s *shelves) open(number int) (fd int, err error) {
	if s.folder == nil || s.index != number/shelfSize {
		s.close()
		if err := os.Mkdir(s.record.shelf(number), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return -1, err
		}
		s.index = number / shelfSize
		s.folder, err = os.Open(s.record.shelf(number))
	}
	return int(s.folder.Fd()), err
}

// shared reports whether a blob has another name.
func (s *shelves) shared(number int) bool {
	var st unix.Stat_t
	shelf, err := s.open(number)
	return err == nil && unix.Fstatat(shelf, strconv.Itoa(number), &st, unix.AT_SYMLINK_NOFOLLOW) == nil && st.Nlink > 1
}

func (s *shelves) close() {
	if s.folder != nil {
		s.folder.Close()
		s.folder = nil
	}
}
