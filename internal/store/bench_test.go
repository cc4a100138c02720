package store

import "testing"

// Benchmark100k measures what one short-lived nlsh pays, with 100,000 rows each
// of cached commands, entries and lines.
func Benchmark100k(b *testing.B) {
	filled, ctx := newStore(b), b.Context()
	const numbers = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) `
	check(b, filled.exec(ctx, numbers+`INSERT INTO cached SELECT i, 'show file ' || i, '', 'linux', 'bash', '', i, 'cat ' || i, '', i, i, 0 FROM n`))
	check(b, filled.exec(ctx, numbers+`INSERT INTO lines SELECT i, i, 'cat file' || i FROM n`))
	check(b, filled.exec(ctx, numbers+`INSERT INTO entries SELECT i, i, '', '/home/me', 'show ' || iif(i % 5, 'thing ', 'file ') || i, 'cat ' || i, 'agent', 'safe', 'approved', 0 FROM n`))
	check(b, filled.Close())

	for _, row := range []struct {
		name string
		use  func(*Store) error
	}{
		{"exact", func(s *Store) error {
			_, found, err := s.CachedFor(ctx, "show file 54321", Place{OS: "linux", Shell: "bash", Dir: "/"})
			equal(b, found, true)
			return err
		}},
		{"record", func(s *Store) error { return s.Record(ctx, Entry{Request: "list", Command: "ls"}) }},
		{"recall", func(s *Store) error { _, err := s.Recall(ctx, "open the file 777", "", 2000, nil); return err }},
		{"lines", func(s *Store) error { _, err := s.Lines(ctx, 10000); return err }},
	} {
		b.Run("open+"+row.name+"+close", func(b *testing.B) {
			for b.Loop() {
				s := New(filled.Path(), nil, nil)
				check(b, row.use(s))
				check(b, s.Close())
			}
		})
		b.Run(row.name, func(b *testing.B) {
			s := storeAt(b, filled.Path(), nil)
			for b.Loop() {
				check(b, row.use(s))
			}
		})
	}
}
