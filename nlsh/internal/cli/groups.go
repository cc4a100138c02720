package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

// groupCommands sorts the subcommands under headings, for --help.
func groupCommands(root *cobra.Command) {
	const others = "More:"
	groups := []struct {
		title string
		names []string
	}{
		{"Set up:", []string{"setup", "doctor", "config", "trust", "models", "init", "completion"}},
		{"Look back:", []string{"undo", "history", "conversations", "cache"}},
		{"Look without running:", []string{"check", "classify", "redact"}},
		{others, nil},
	}
	root.SetHelpCommandGroupID(others)
	for _, command := range root.Commands() {
		command.GroupID = others
	}
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range root.Commands() {
			if slices.Contains(group.names, command.Name()) {
				command.GroupID = group.title
			}
		}
	}
}
