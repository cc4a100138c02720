package store

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for another terminal.
func TestMain(m *testing.M) {
	if path := os.Getenv("STORE_TEST_WRITE_TO"); path != "" {
		if err := writeEntries(path, os.Args[1], must(strconv.Atoi(os.Args[2]))); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// writeEntries prints each command once it is committed. It reopens the file
// often, so that a kill can also land in an open or a checkpoint.
func writeEntries(path, name string, count int) error {
	s := New(path, nil, nil)
	for i := range count {
		command := fmt.Sprint(name, "-", i)
		if err := s.Record(context.Background(), Entry{Request: "write " + name, Command: command}); err != nil {
			return err
		}
		fmt.Println(command)
		if i%5 == 4 {
			if err := s.Close(); err != nil {
				return err
			}
			s = New(path, nil, nil)
		}
	}
	return s.Close()
}

// runWriter returns what a writer said it had committed. If kill is set, the
// writer is killed at a random moment, half the time after its first commit.
func runWriter(t *testing.T, path, name string, count int, kill bool) []string {
	cmd := exec.Command(must(os.Executable()), name, strconv.Itoa(count))
	cmd.Env, cmd.Stderr = append(os.Environ(), "STORE_TEST_WRITE_TO="+path), os.Stderr
	output := bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Error(err)
		return nil
	}
	var committed []string
	if kill {
		if rand.N(2) == 0 && output.Scan() {
			committed = append(committed, output.Text())
		}
		time.AfterFunc(rand.N(40*time.Millisecond), func() { _ = cmd.Process.Kill() })
	}
	for output.Scan() {
		committed = append(committed, output.Text())
	}
	if err := cmd.Wait(); err != nil && (!kill || cmd.ProcessState.Exited()) {
		t.Errorf("writer %s: %v", name, err)
	}
	return committed
}

func TestEightProcessesLoseNothing(t *testing.T) {
	for name, row := range map[string]struct {
		rounds, count int
		kill          bool
	}{"at once": {1, 40, false}, "killed": {8, 1e6, true}} {
		t.Run(name, func(t *testing.T) {
			s := storeAt(t, newStore(t).Path(), func(message string) { t.Error(message) })
			var committed [8][]string
			var writers sync.WaitGroup
			for w := range committed {
				writers.Go(func() {
					for round := range row.rounds {
						committed[w] = append(committed[w], runWriter(t, s.Path(), fmt.Sprint(w, ".", round), row.count, row.kill)...)
					}
				})
			}
			writers.Wait()

			stored := map[string]int{}
			for _, command := range commands(s.Entries(t.Context(), Filter{})) {
				stored[command]++
			}
			for _, list := range committed {
				for _, command := range list {
					if stored[command] != 1 {
						t.Errorf("%s is stored %d times", command, stored[command])
					}
				}
			}
			equal(t, len(stored) > 0 && (row.kill || len(stored) == 8*row.count), true)
			check(t, s.Check(t.Context()))
			check(t, s.exec(t.Context(), `INSERT INTO entry_words (entry_words, rank) VALUES ('integrity-check', 1)`))
		})
	}
}
