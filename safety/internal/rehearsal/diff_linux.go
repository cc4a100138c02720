package rehearsal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

const (
	maxDiffInput = 1 << 20   // the largest file that is compared line by line
	maxDiff      = 8 << 10   // for one file
	maxDiffs     = 256 << 10 // for all
)

// read returns up to limit bytes of a regular file.
func (it *item) read(limit int64) string {
	if it == nil || it.size() == 0 {
		return ""
	}
	file, err := os.Open(it.stored)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, limit))
	return string(data)
}

// sameContents trusts the size and the start of a large file.
func sameContents(a, b *item) bool {
	return a.size() == b.size() && a.read(maxDiffInput) == b.read(maxDiffInput)
}

func metadataNote(before, after *item) (note string) {
	if before.info.Mode() != after.info.Mode() {
		note += fmt.Sprintf("mode %s -> %s\n", before.info.Mode(), after.info.Mode())
	}
	if before.owner() != after.owner() {
		note += fmt.Sprintf("owner %s -> %s\n", before.owner(), after.owner())
	}
	return note
}

// A differ describes files until maxDiffs is spent.
type differ struct{ spent int }

// diff describes after. before is nil for a new file.
func (d *differ) diff(before, after *item) (text string) {
	if before != nil {
		text = metadataNote(before, after)
	}
	if target := after.target(); target != "" {
		return text + "link to " + target + "\n"
	}
	if d.spent > maxDiffs || after.size() > maxDiffInput || before != nil && before.size() > maxDiffInput {
		return text
	}
	old, current := before.read(maxDiffInput), after.read(maxDiffInput)
	if !isText(old) || !isText(current) {
		return text
	}
	text += udiff.Unified(after.path, after.path, old, current)
	if len(text) > maxDiff {
		text = text[:strings.LastIndexByte(text[:maxDiff], '\n')+1] + "…\n"
	}
	d.spent += len(text)
	return text
}

func isText(data string) bool { return utf8.ValidString(data) && !strings.Contains(data, "\x00") }
