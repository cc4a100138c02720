package store

import (
	"context"
	"database/sql"
)

// Flag reports whether the named flag has been set.
func (s *Store) Flag(ctx context.Context, name string) (bool, error) {
	names, err := collect(ctx, s, single[string], `SELECT name FROM flags WHERE name = ?`, name)
	return len(names) > 0, err
}

// SetFlag sets a flag and reports whether this call was the one that did, so
// that of several terminals only one makes an offer.
func (s *Store) SetFlag(ctx context.Context, name string) (first bool, err error) {
	var added int64
	err = s.write(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO flags (name) VALUES (?)`, name)
		if err == nil {
			added, err = result.RowsAffected()
		}
		return err
	})
	return err == nil && added == 1, err
}
