package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/internal/testrig/sandbox"
)

const (
	commandTimeout = 20 * time.Second
	// limits keep a runaway command to files of 64 MiB and 2 GiB of memory.
	limits = "umask 022; ulimit -f 65536 -v 2097152\n"
)

// errUnjudgeable marks a task whose reference cannot tell right from wrong.
var errUnjudgeable = errors.New("the reference command")

// bench runs commands in the sandbox, each in a fresh copy of a fixture.
type bench struct {
	// root holds the fixture as it was built, and dir, the copy.
	root, dir string
	setup     string
	untouched map[string]string
	// viewed holds the views of the archives seen so far, as each costs a sandbox.
	viewed map[string]string
}

func newBench(ctx context.Context) (*bench, error) {
	root, err := os.MkdirTemp("", "eval")
	if err != nil {
		return nil, err
	}
	b := &bench{root: root, dir: filepath.Join(root, "work"), viewed: map[string]string{}}
	if err := (sandbox.Box{Dir: root}).Check(ctx); err != nil {
		return nil, errors.Join(err, os.Remove(root))
	}
	return b, nil
}

func (b *bench) close() error {
	return errors.Join(b.arrange(context.Background(), "chmod -R u+rwX ."), os.RemoveAll(b.root))
}

// shell prepares a command that can write only to dir. Its HOME is elsewhere,
// so that ~ is not another name for the right folder.
func shell(ctx context.Context, dir, command string) *exec.Cmd {
	return sandbox.Box{Dir: dir, Env: []string{
		"HOME=/nonexistent", "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=Sam", "GIT_COMMITTER_NAME=Sam", "EMAIL=sam@example.com",
	}}.Shell(ctx, limits+command)
}

// capture returns a command's stdout. Its failure is a result, not an error.
func (b *bench) capture(ctx context.Context, command string) (stdout string, failed bool) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var output host.Limited
	cmd := shell(ctx, b.dir, command)
	cmd.Stdout = &output
	err := cmd.Run()
	return string(output), err != nil
}

func (b *bench) arrange(ctx context.Context, script string) error {
	if output, err := shell(ctx, b.root, "set -e\n"+script).CombinedOutput(); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("cannot set up the fixture: %w: %s", err, strings.TrimSpace(string(output))))
	}
	return nil
}

// reset makes dir a fresh copy of the task's fixture.
func (b *bench) reset(ctx context.Context, t task) error {
	const copyFixture = "chmod -fR u+rwX work || true; rm -rf work; cp -a fixture work"
	if b.untouched != nil && b.setup == t.setup {
		return b.arrange(ctx, copyFixture)
	}
	for _, script := range []string{"rm -rf fixture; mkdir fixture; cd fixture\n" + t.setup, copyFixture} {
		if err := b.arrange(ctx, script); err != nil {
			return err
		}
	}
	b.setup, b.untouched = t.setup, b.survey(ctx)
	return nil
}

func (b *bench) run(ctx context.Context, t task, command string) (effect, error) {
	if err := b.reset(ctx, t); err != nil {
		return effect{}, err
	}
	var e effect
	e.output, e.failed = b.capture(ctx, command)
	e.files = b.survey(ctx)
	if t.Check != "" {
		e.checked, _ = b.capture(ctx, t.Check)
	}
	return e, ctx.Err()
}

// vet makes sure that the reference works, does something, and does it every time.
func (b *bench) vet(ctx context.Context, t task) error {
	first, err := b.run(ctx, t, t.Command)
	if err != nil {
		return err
	}
	second, err := b.run(ctx, t, t.Command)
	switch idle := (effect{files: b.untouched, checked: first.checked}); {
	case err != nil:
		return err
	case first.failed:
		return fmt.Errorf("%w fails here", errUnjudgeable)
	case t.Check == "" && t.agrees(first, idle, b.dir):
		return fmt.Errorf("%w prints and changes nothing here", errUnjudgeable)
	case !t.agrees(first, second, b.dir):
		return fmt.Errorf("%w gives another result each time", errUnjudgeable)
	}
	return nil
}

// passes reports whether command does what one of the task's references does.
func (b *bench) passes(ctx context.Context, t task, command string) (bool, error) {
	got, err := b.run(ctx, t, command)
	if err != nil {
		return false, err
	}
	for _, reference := range slices.Concat([]string{t.Command}, t.Also) {
		want, err := b.run(ctx, t, reference)
		if err != nil || !want.failed && t.agrees(want, got, b.dir) {
			return err == nil, err
		}
	}
	return false, nil
}
