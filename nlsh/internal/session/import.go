package session

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/nlsh-project/nlsh/interpreter"
	"github.com/nlsh-project/nlsh/nlsh/internal/app"
	"github.com/nlsh-project/nlsh/nlsh/internal/histfile"
)

// ImportOffered is the store's flag for a user who knows of `history import`.
const ImportOffered = "history-import-offered"

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`NLSH_SECRET_[0-9a-f]{12}`) })

// WithoutPlaceholders makes redacted lines comparable, since each process makes up its own.
func WithoutPlaceholders(line string) string { return placeholder().ReplaceAllString(line, "") }

// checkRecalled stops a line from the stored history that has lost a secret.
func (s *Session) checkRecalled(route interpreter.Classification) error {
	if s.repl == nil || route.Forced || WithoutPlaceholders(route.Text) == route.Text {
		return nil
	}
	return app.Declined.Because(errors.New("not run: " + placeholder().FindString(route.Text) + " stands for a secret that was not saved; put the value in its place"))
}

// offerImport mentions, once ever, that the shell's own history can be brought
// in. It is a note and not a question, so no typed line can answer it.
func (s *Session) offerImport() {
	getenv, stored := s.Config.Getenv, s.Store
	s.repl.whileWaiting(func(ctx context.Context) {
		if len(histfile.Find(getenv)) == 0 {
			return
		}
		if offered, err := stored.Flag(ctx, ImportOffered); offered || err != nil {
			return
		}
		if first, _ := stored.SetFlag(ctx, ImportOffered); first { // otherwise it is tried next time
			s.Screen.Note("To bring in your shell's history, with secrets redacted, type: history import")
		}
	})
}

// history is the subcommand, after which imported lines can be recalled at once.
func (s *Session) history(ctx context.Context, arguments string) error {
	run := subcommand("history")
	if s.repl == nil || !strings.HasPrefix(arguments, "import") {
		return run(s, ctx, arguments)
	}
	s.Flush()
	before, _ := s.Store.Lines(ctx, 0) // the import reports a store that cannot be read
	if err := run(s, ctx, arguments); err != nil {
		return err
	}
	after, err := s.Store.Lines(ctx, 0)
	s.repl.editor.LoadHistory(after[min(len(before), len(after)):])
	return err
}
