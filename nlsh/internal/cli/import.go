package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/nlsh-project/nlsh/nlsh/internal/app"
	"github.com/nlsh-project/nlsh/nlsh/internal/histfile"
	"github.com/nlsh-project/nlsh/nlsh/internal/session"
)

func (c *cli) importHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import [FILE...]",
		Short: "Bring in bash or zsh history, redacted, for Up and Ctrl-R",
		RunE: func(command *cobra.Command, files []string) error {
			if len(files) == 0 {
				files = histfile.Find(c.Config.Getenv)
			}
			if len(files) == 0 {
				return usage("found no bash or zsh history; name the file, as in: nlsh history import ~/.bash_history")
			}
			var lines []string
			for _, file := range files {
				commands, err := histfile.Read(file)
				if err != nil {
					return app.Usage.Because(err)
				}
				lines = append(lines, commands...)
			}
			count, err := c.importLines(command.Context(), lines)
			if err == nil {
				c.Screen.Say("Imported " + english.Plural(count, "new line", "") + " from " + english.WordSeries(files, "and") + ".")
			}
			return err
		},
	}
}

// importLines stores the latest use of each line that is not yet known.
func (c *cli) importLines(ctx context.Context, lines []string) (int, error) {
	defer c.Screen.Wait("Importing")()
	stored, err := c.Store.Lines(ctx, 0)
	if err != nil {
		return 0, err
	}
	known := map[string]bool{}
	for _, line := range stored {
		known[session.WithoutPlaceholders(line)] = true
	}
	var fresh []string
	for _, line := range slices.Backward(lines) {
		if key := session.WithoutPlaceholders(c.Redactor.Redact(line)); !known[key] && !strings.HasPrefix(line, " ") {
			known[key], fresh = true, append(fresh, line)
		}
	}
	slices.Reverse(fresh)
	if err := c.Store.ImportLines(ctx, fresh); err != nil {
		return 0, err
	}
	_, err = c.Store.SetFlag(ctx, session.ImportOffered)
	return len(fresh), err
}
