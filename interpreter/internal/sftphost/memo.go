package sftphost

import (
	"errors"
	"io/fs"
	"sync"
	"time"
)

const (
	// shelfLife bounds how long a change made by someone else goes unseen.
	shelfLife = 3 * time.Second
	// mostAnswers bounds the memory that a walk through a large tree takes.
	mostAnswers = 50_000
)

// memo remembers answers about paths. Those who ask at once share one question.
type memo[T any] struct {
	mu      sync.Mutex
	answers map[string]*answer[T]
}

type answer[T any] struct {
	asked time.Time
	get   func() (T, error)
}

func (m *memo[T]) get(name string, ask func() (T, error)) (T, error) {
	m.mu.Lock()
	known := m.answers[name]
	if known == nil || time.Since(known.asked) > shelfLife {
		known = m.add(name, sync.OnceValues(ask))
	}
	m.mu.Unlock()
	value, err := known.get()
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.answers, name) // the link may have dropped
	}
	return value, err
}

func (m *memo[T]) put(name string, value T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.add(name, func() (T, error) { return value, nil })
}

func (m *memo[T]) add(name string, get func() (T, error)) *answer[T] {
	if m.answers == nil || len(m.answers) >= mostAnswers {
		m.answers = map[string]*answer[T]{}
	}
	m.answers[name] = &answer[T]{time.Now(), get}
	return m.answers[name]
}

func (m *memo[T]) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers = nil
}
