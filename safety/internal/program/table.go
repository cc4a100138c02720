package program

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/nlsh-project/nlsh/safety/internal/word"
)

//go:embed tables/*.txt
var tables embed.FS

// An entry describes a program or one of its subcommands.
type entry struct {
	names    string // patterns for word.Among
	steps    []step
	rules    []rule
	children []*entry
}

// A rule is an indented line: what follows if any of its conditions holds.
type rule struct {
	conditions []string
	steps      []step
}

// A step is one effect, such as: write value "saves a report".
type step struct{ verb, object, reason string }

func includes(steps []step, verb string) bool {
	return slices.ContainsFunc(steps, func(s step) bool { return s.verb == verb })
}

func (e *entry) is(keyword string) bool { return includes(e.steps, keyword) }

func (e *entry) child(name string) *entry {
	for _, child := range e.children {
		if word.Among(name, child.names) {
			return child
		}
	}
	return nil
}

// A block is the text of one program's entries.
type block struct {
	text  string
	once  sync.Once
	entry *entry
}

// index finds the blocks by program name, without parsing them.
var index = sync.OnceValue(func() map[string]*block {
	blocks := make(map[string]*block, 2048)
	files, _ := fs.Glob(tables, "tables/*.txt")
	for _, file := range files {
		data, _ := tables.ReadFile(file)
		text := string(data)
		var last *block
		at, start := 0, 0
		for line := range strings.Lines(text) {
			if !strings.ContainsRune("\t\n#", rune(line[0])) && !strings.HasPrefix(line, ". ") {
				last, start = &block{}, at
				names, _, _ := strings.Cut(line, ": ")
				for name := range strings.SplitSeq(names, "|") {
					blocks[name] = last
				}
			}
			if at += len(line); last != nil {
				last.text = text[start:at]
			}
		}
	}
	return blocks
})

func lookup(name string) *entry {
	b := index()[name]
	if family, _, dotted := strings.Cut(name, "."); b == nil && dotted {
		b = index()[family+".*"] // mkfs.ext4, python3.12
	}
	if b == nil {
		return nil
	}
	b.once.Do(func() { b.entry = parseBlock(b.text) })
	return b.entry
}

func parseBlock(text string) *entry {
	var root, current *entry
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if line == "" || line[0] == '#' {
			continue
		}
		head, tail, _ := strings.Cut(line, ": ")
		steps := parseSteps(tail)
		switch {
		case root == nil:
			root = &entry{names: strings.ReplaceAll(head, "|", " "), steps: steps}
			current = root
		case line[0] == '\t':
			current.rules = append(current.rules, rule{strings.Fields(head), steps})
		default:
			current = root
			for _, names := range strings.Fields(head)[1:] {
				current = current.declare(strings.ReplaceAll(names, "|", " "))
			}
			current.steps = steps
		}
	}
	return root
}

// declare returns the child with exactly these names, adding it if need be.
// A new child does what its parent does until its own line says otherwise.
func (e *entry) declare(names string) *entry {
	for _, child := range e.children {
		if child.names == names {
			return child
		}
	}
	child := &entry{names: names, steps: e.steps}
	e.children = append(e.children, child)
	return child
}

func parseSteps(text string) (steps []step) {
	for text != "" {
		var s step
		end := strings.IndexAny(text+",", `,"`)
		s.verb, s.object, _ = strings.Cut(strings.TrimSpace(text[:end]), " ")
		if text = text[end:]; strings.HasPrefix(text, `"`) {
			s.reason, text, _ = strings.Cut(text[1:], `"`)
		}
		steps, text = append(steps, s), strings.TrimPrefix(text, ",")
	}
	return steps
}

// resolve follows "like docker compose" to the entry that it names.
func (e *entry) resolve() *entry {
	if len(e.steps) == 0 || e.steps[0].verb != "like" {
		return e
	}
	names := strings.Fields(e.steps[0].object)
	target := lookup(names[0])
	for _, name := range names[1:] {
		target = target.child(name)
	}
	return target.resolve()
}
