// Package seat runs a program on a PTY and reads its raw output, for the
// benchmarks and the soak, to which a real terminal would be too slow.
package seat

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// tailBytes is how much unmatched output is kept.
const tailBytes = 16 << 10

// Seat is one program on one PTY.
type Seat struct {
	*exec.Cmd
	// Patience is how long Expect waits.
	Patience time.Duration
	// Keyboard is the terminal's side of the PTY.
	Keyboard *os.File

	pending []byte
	buffer  [64 << 10]byte
}

// Start runs a command on a terminal of 120 by 40.
func Start(cmd *exec.Cmd) (*Seat, error) {
	keyboard, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40})
	return &Seat{Cmd: cmd, Patience: time.Minute, Keyboard: keyboard}, err
}

// Type sends keys, and waits for the first of the texts if there are any.
func (s *Seat) Type(keys string, texts ...string) (found string, err error) {
	if _, err := s.Keyboard.WriteString(keys); err != nil || len(texts) == 0 {
		return "", err
	}
	return s.Expect(texts...)
}

// Expect reads up to the end of whichever text comes first, and returns that text.
func (s *Seat) Expect(texts ...string) (found string, err error) {
	deadline := time.Now().Add(s.Patience)
	for searched := 0; ; {
		first := len(s.pending)
		for _, text := range texts {
			from := max(searched-len(text), 0)
			if at := bytes.Index(s.pending[from:], []byte(text)); at >= 0 && from+at < first {
				first, found = from+at, text
			}
		}
		if found != "" {
			s.pending = s.pending[first+len(found):]
			return found, nil
		}
		if len(s.pending) > 4*tailBytes {
			s.pending = append(s.pending[:0], s.pending[len(s.pending)-tailBytes:]...)
		}
		searched = len(s.pending)
		if err := s.read(time.Until(deadline)); err != nil {
			return "", fmt.Errorf("waiting for %q: %w, after:\n%q", texts, err, s.pending[max(searched-2000, 0):])
		}
	}
}

func (s *Seat) read(patience time.Duration) error {
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(s.Keyboard.Fd()), Events: unix.POLLIN}}, max(int(patience.Milliseconds()), 0))
	switch {
	case err == unix.EINTR: //nolint:errorlint // a bare errno
		return nil
	case err != nil:
		return err
	case ready == 0:
		return os.ErrDeadlineExceeded
	}
	n, err := s.Keyboard.Read(s.buffer[:])
	s.pending = append(s.pending, s.buffer[:n]...)
	return err
}

// Kilobytes reads a figure such as VmRSS from /proc, or 0 where there is none.
func Kilobytes(pid int, field string) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	kilobytes, _ := strconv.Atoi(append(strings.Fields(rest), "")[0])
	return kilobytes
}

// Children lists a process's children, on Linux.
func Children(pid int) (children []int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, thread := range threads {
		list, _ := os.ReadFile(thread)
		for _, field := range strings.Fields(string(list)) {
			child, _ := strconv.Atoi(field)
			children = append(children, child)
		}
	}
	return children
}

// Close hangs up and waits for the program to end.
func (s *Seat) Close() {
	_ = s.Process.Signal(syscall.SIGHUP) // it may have ended already
	s.Keyboard.Close()
	_ = s.Wait() // a hang-up is not a success
}
