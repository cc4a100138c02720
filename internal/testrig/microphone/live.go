package microphone

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Live is a microphone that delivers sound in real time, and silence when nothing is said.
type Live struct {
	// Variables make it the default input.
	Variables []string

	mu      sync.Mutex
	waiting []byte
}

// PlugLive is Plug through a named pipe. Sound waits until a recorder takes it.
func PlugLive(tb testing.TB, sound ...[]byte) *Live {
	tb.Helper()
	Need(tb)
	input := filepath.Join(tb.TempDir(), "input.fifo")
	if err := syscall.Mkfifo(input, 0o600); err != nil {
		tb.Fatal(err)
	}
	pipe, err := os.OpenFile(input, os.O_RDWR, 0) // held open, so that recorders can come and go
	if err != nil {
		tb.Fatal(err)
	}
	live := &Live{Variables: variablesForInput(tb, input)}
	live.Say(sound...)
	var feeding sync.WaitGroup
	feeding.Go(func() { live.feed(pipe) })
	tb.Cleanup(func() {
		pipe.Close()
		feeding.Wait()
	})
	return live
}

// Say adds sound.
func (l *Live) Say(sound ...[]byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = append(l.waiting, bytes.Join(sound, nil)...)
}

func (l *Live) feed(pipe *os.File) {
	const period = 20 * time.Millisecond
	for range time.Tick(period) {
		frame := Silence(period)
		l.mu.Lock()
		l.waiting = l.waiting[copy(frame, l.waiting):]
		l.mu.Unlock()
		if _, err := pipe.Write(frame); err != nil {
			return
		}
	}
}
