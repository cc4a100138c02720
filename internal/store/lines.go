package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Line is one line of the editor's history.
type Line struct {
	ID   int64     `json:"id"`
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// Filter chooses lines or entries. The zero value chooses them all.
type Filter struct {
	IDs    []int64   // only these, if there are any
	Search string    // only those containing this text, in any ASCII letter case
	Before time.Time // only those older than this
	Limit  int       // only the latest so many
}

// where returns the filter as the end of a SELECT, for a table whose searchable
// text is the given expression.
func (f Filter) where(text string) (string, []any) {
	clause, args := ` WHERE true`, []any{}
	if len(f.IDs) > 0 {
		ids, _ := json.Marshal(f.IDs) // integers always encode
		clause, args = clause+` AND id IN (SELECT value FROM json_each(?))`, append(args, string(ids))
	}
	if f.Search != "" {
		clause, args = clause+` AND instr(lower(`+text+`), lower(?))`, append(args, f.Search)
	}
	if !f.Before.IsZero() {
		clause, args = clause+` AND time < ?`, append(args, stamp(f.Before))
	}
	return clause + ` ORDER BY id DESC LIMIT ?`, append(args, limitOrAll(f.Limit))
}

// unlisted reports whether the user asked for a line to be left out, by
// starting it with a space.
func unlisted(line string) bool { return strings.HasPrefix(line, " ") }

// AddLine appends a line to the history, unless it is blank, starts with a
// space or repeats the one before.
func (s *Store) AddLine(ctx context.Context, line string) error {
	return s.ImportLines(ctx, []string{line})
}

// ImportLines is AddLine for many lines, oldest first. It adds all or none.
func (s *Store) ImportLines(ctx context.Context, lines []string) error {
	var kept []string
	for _, line := range lines {
		if !unlisted(line) && strings.TrimSpace(line) != "" {
			kept = append(kept, s.redact(line))
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		insert, err := tx.PrepareContext(ctx, `INSERT INTO lines (time, text) SELECT ?1, ?2
			WHERE ?2 IS NOT (SELECT text FROM lines ORDER BY id DESC LIMIT 1)`)
		if err != nil {
			return err
		}
		defer insert.Close()
		now := stamp(time.Now())
		for _, line := range kept {
			if _, err := insert.ExecContext(ctx, now, line); err != nil {
				return err
			}
		}
		return nil
	})
}

// Lines returns the text of the latest limit lines, oldest first. A limit of 0
// means all.
func (s *Store) Lines(ctx context.Context, limit int) ([]string, error) {
	lines, err := collect(ctx, s, single[string], `SELECT text FROM lines ORDER BY id DESC LIMIT ?`, limitOrAll(limit))
	slices.Reverse(lines)
	return lines, err
}

// SearchLines returns the lines that the filter chooses, oldest first.
func (s *Store) SearchLines(ctx context.Context, filter Filter) ([]Line, error) {
	where, args := filter.where(`text`)
	lines, err := collect(ctx, s, func(rows *sql.Rows) (Line, error) {
		var line Line
		var when int64
		err := rows.Scan(&line.ID, &when, &line.Text)
		line.Time = time.UnixMilli(when)
		return line, err
	}, `SELECT id, time, text FROM lines`+where, args...)
	slices.Reverse(lines)
	return lines, err
}

// DeleteLines deletes the lines that the filter chooses and counts them.
func (s *Store) DeleteLines(ctx context.Context, filter Filter) (int, error) {
	where, args := filter.where(`text`)
	return s.erase(ctx, `DELETE FROM lines WHERE id IN (SELECT id FROM lines`+where+`)`, args...)
}
