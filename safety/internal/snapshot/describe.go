package snapshot

import "github.com/nlsh-project/nlsh/safety/internal/change"

// describe puts steps in the user's terms.
func describe(steps []*entry) []change.Change {
	var changes []change.Change
	for _, step := range steps {
		from, to := step.Before, step.After
		add := func(kind change.Kind, n node) {
			c := change.Change{Kind: kind, Path: step.Path, To: from.MovedTo, Folder: n.isFolder(), Bytes: n.Size}
			if !c.Folder {
				c.Files = 1
			}
			changes = append(changes, c)
		}
		if from.MovedTo != "" {
			add(change.Renamed, from)
			from = node{}
		}
		if to.MovedTo != "" {
			to = node{}
		}
		switch {
		case step.is(bystander):
		case from.exists() && from.kind() == to.kind():
			add(change.Changed, to)
		default:
			if from.exists() {
				add(change.Deleted, from)
			}
			if to.exists() {
				add(change.Created, to)
			}
		}
	}
	return change.Fold(changes)
}
