package app

import (
	"context"
	"fmt"
	"sync"

	"github.com/nlsh-project/nlsh/internal/guard"
)

// writeQueue keeps the disk off the path between Enter and the next prompt.
type writeQueue struct {
	mu     sync.Mutex
	last   chan struct{} // closed when every write so far has ended
	warned sync.Once
}

// Later makes a write to the store in the background, after those before it.
// Only the first failure is reported, since a full disk would fail them all.
func (a *App) Later(write func(context.Context) error) {
	a.writes.mu.Lock()
	defer a.writes.mu.Unlock()
	previous, done := a.writes.last, make(chan struct{})
	a.writes.last = done
	go func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		if err := guard.Do(func() error { return write(context.Background()) }); err != nil {
			a.writes.warned.Do(func() { a.Screen.Warn(fmt.Sprintf("history is not being saved: %v", err)) })
		}
	}()
}

// Flush waits for the writes handed to Later.
func (a *App) Flush() {
	a.writes.mu.Lock()
	last := a.writes.last
	a.writes.mu.Unlock()
	if last != nil {
		<-last
	}
}
