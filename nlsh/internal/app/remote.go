package app

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/interpreter"
)

// Remote is a link to a host. A nil one stands for this machine.
type Remote struct {
	*interpreter.Remote
	Name string

	down     atomic.Bool
	listener atomic.Pointer[func()]
}

// Reconnecting says who mends a dropped link.
type Reconnecting bool

// ssh may ask for a password, so where there is a terminal its owner picks the moment.
const (
	WhenNeeded Reconnecting = true
	WhenTold   Reconnecting = false
)

// Connect logs in to a host, or to the one that RemoteFromEnvironment stands for.
func (a *App) Connect(ctx context.Context, name string, reconnecting Reconnecting) (*Remote, error) {
	if name == RemoteFromEnvironment {
		if name = a.Config.Getenv("NLSH_REMOTE_HOST"); name == "" {
			return nil, Usage.Because(errors.New("no host is named: give one, or set NLSH_REMOTE_HOST"))
		}
		if user := a.Config.Getenv("NLSH_REMOTE_USER"); user != "" && !strings.Contains(name, "@") {
			name = user + "@" + name
		}
	}
	r := &Remote{Name: name}
	options := interpreter.RemoteOptions{Env: a.withoutKeys(), Progress: func(done, total int64) {
		if total > 0 {
			a.Screen.Progress("Copying", done, total)
		}
	}}
	if tty, err := os.Open("/dev/tty"); err == nil && !a.Flags.JSON {
		options.Stderr = a.Stderr // someone is there to read a banner or a fingerprint
		defer tty.Close()
	}
	if reconnecting == WhenTold {
		options.Dropped = r.dropped
	}
	var err error
	if r.Remote, err = interpreter.Connect(ctx, name, options); err == nil {
		return r, nil
	} else if ctx.Err() == nil && !errors.Is(err, interpreter.ErrUnreachable) {
		err = Usage.Because(err)
	}
	return nil, err
}

// withoutKeys is the environment less the models' keys, which a broad SendEnv
// would pass to the host.
func (a *App) withoutKeys() []string {
	return slices.DeleteFunc(slices.Clone(a.Environ), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		for _, provider := range a.Config.Providers {
			if value != "" && value == provider.APIKey {
				return true
			}
		}
		return strings.HasSuffix(name, "_API_KEY")
	})
}

// ScopeInUse is Scope on the machine that commands run on.
func (a *App) ScopeInUse() *host.Fixed {
	if a.Remote != nil {
		return a.Remote.Scope().(*host.Fixed)
	}
	return a.Scope()
}

// OnHost makes a question name the host in use, if there is one.
func (a *App) OnHost(question string) string {
	if a.Remote == nil {
		return question
	}
	return "[" + a.Remote.Name + "] " + question
}

// namesHost reports whether a key of policy.hosts covers a destination, in any
// of the ways that ssh lets one be spelt.
func namesHost(pattern, destination string) bool {
	pattern, destination = strings.ToLower(pattern), strings.ToLower(destination)
	if address, err := url.Parse(destination); err == nil && address.Scheme == "ssh" {
		destination = address.User.Username() + "@" + address.Hostname()
	}
	destination = strings.TrimSuffix(destination, ".")
	return slices.ContainsFunc([]string{destination, destination[strings.LastIndex(destination, "@")+1:]}, func(name string) bool {
		matches, _ := path.Match(pattern, name)
		return matches || pattern == name
	})
}

func (r *Remote) dropped() {
	r.down.Store(true)
	if listener := r.listener.Load(); listener != nil {
		(*listener)()
	}
}

// OnDrop sets what to call, on another goroutine, when the link drops.
func (r *Remote) OnDrop(listener func()) { r.listener.Store(&listener) }

// Down reports a link that has dropped and has not been mended.
func (r *Remote) Down() bool { return r != nil && r.down.Load() }

// Mend logs in again.
func (r *Remote) Mend(ctx context.Context) error {
	r.down.Store(false)
	err := r.Reconnect(ctx)
	if err != nil {
		r.down.Store(true)
	}
	return err
}

// Close ends the link, if there is one.
func (r *Remote) Close() {
	if r != nil {
		_ = r.Remote.Close() // it cannot fail
	}
}
