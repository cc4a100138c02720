package interpreter

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// plainTerminal is a shell on a terminal with nothing in between.
type plainTerminal struct {
	tb     testing.TB
	master *os.File
	buffer []byte
}

const plainPrompt = "ready>"

func startPlainTerminal(tb testing.TB, program string) *plainTerminal {
	home, environ := newShellHome(tb, rcFiles("PS1='"+plainPrompt+"'"))
	cmd := exec.Command(program, "-i")
	cmd.Dir, cmd.Env = home, environ
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 200, Rows: 24})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		master.Close()
	})
	p := &plainTerminal{tb: tb, master: master, buffer: make([]byte, 64<<10)}
	p.awaitPrompt()
	return p
}

func (p *plainTerminal) run(line string) {
	if _, err := p.master.WriteString(line + "\r"); err != nil {
		p.tb.Fatal(err)
	}
	p.awaitPrompt()
}

func (p *plainTerminal) awaitPrompt() {
	for kept := 0; ; {
		n, err := p.master.Read(p.buffer[kept:])
		if err != nil {
			p.tb.Fatal(err)
		}
		seen := p.buffer[:kept+n]
		if bytes.Contains(seen[max(len(seen)-200, 0):], []byte(plainPrompt)) {
			return
		}
		kept = copy(p.buffer, seen[max(len(seen)-len(plainPrompt), 0):])
	}
}

// againstPlain runs a line in turn under nlsh and in the plain shell.
func againstPlain(b *testing.B, line string, after func(*shellRig)) {
	for _, program := range shellPrograms() {
		b.Run(program, func(b *testing.B) {
			plain := startPlainTerminal(b, program)
			r := startRig(b, Options{Program: program, Interactive: true, Stdout: io.Discard}, nil)
			r.run("")
			var ours, theirs []time.Duration
			for b.Loop() {
				start := time.Now()
				if _, err := r.Run(b.Context(), Command{Text: line, Typed: true}); err != nil {
					b.Fatal(err)
				}
				after(r)
				middle := time.Now()
				plain.run(line)
				ours, theirs = append(ours, middle.Sub(start)), append(theirs, time.Since(middle))
			}
			b.ReportMetric(medianTime(ours), "ns/op")
			b.ReportMetric(medianTime(ours)/medianTime(theirs), "x-plain")
		})
	}
}

func medianTime(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

func BenchmarkShellEcho(b *testing.B) { againstPlain(b, "/bin/echo", func(*shellRig) {}) }

func BenchmarkShellBuiltin(b *testing.B) { againstPlain(b, ": a", func(*shellRig) {}) }

// The classifier looks up the first word of each line.
func BenchmarkShellEchoAndLookup(b *testing.B) {
	againstPlain(b, "/bin/echo", func(r *shellRig) { r.Scope().Alias("ls") })
}

func BenchmarkShellCat50MB(b *testing.B) {
	name := filepath.Join(b.TempDir(), "big")
	if err := os.WriteFile(name, bytes.Repeat([]byte(strings.Repeat("x", 79)+"\n"), 50<<20/80), 0o600); err != nil {
		b.Fatal(err)
	}
	againstPlain(b, "cat "+name, func(*shellRig) {})
}

func BenchmarkShellStart(b *testing.B) {
	for _, program := range shellPrograms() {
		for name, interactive := range map[string]bool{"terminal": true, "pipes": false} {
			b.Run(program+"/"+name, func(b *testing.B) {
				home, environ := newShellHome(b, nil)
				for b.Loop() {
					shell, err := Start(Options{Program: program, Interactive: interactive, Dir: home, Env: environ})
					if err != nil {
						b.Fatal(err)
					}
					<-shell.Ready()
					shell.Close()
				}
			})
		}
	}
}
