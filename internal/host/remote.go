package host

import (
	"context"
	"strings"
)

// Remote is a Host at the end of a link.
type Remote interface {
	Host
	// Script has sh run one of nlsh's own scripts there, and returns its output.
	Script(ctx context.Context, script string) ([]byte, error)
	// Forget drops what has been remembered of the files.
	Forget()
}

// Words quotes each word for any POSIX sh, and joins them with spaces.
func Words(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
