package store

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
)

const (
	recallLatest  = 3    // entries that "do that again" may mean
	recallMatches = 6    // from each of the two searches
	recallWindow  = 2000 // the best matches, or latest vectors, that are considered
	recallWords   = 16
	// entryOverhead allows for the time and the outcome that are shown with an entry.
	entryOverhead = 40
)

// Recall returns the entries of one host that may bear on a request, oldest
// first: the latest few, those that share words with it and, given its
// embedding, those nearest in meaning. Their text fits in budgetBytes.
func (s *Store) Recall(ctx context.Context, request, host string, budgetBytes int, meaning *Embedding) ([]Entry, error) {
	latest, err := collect(ctx, s, scanEntry, selectEntries+` WHERE host = ? ORDER BY id DESC LIMIT ?`, host, recallLatest)
	if err != nil || len(latest) == 0 {
		return nil, err
	}
	matches, err := s.matching(ctx, request, host)
	if err != nil {
		return nil, err
	}
	nearest, err := s.nearest(ctx, meaning, host)
	if err != nil {
		return nil, err
	}
	return fit(budgetBytes, latest, matches, nearest), nil
}

// fit takes entries from each ranking in turn, so that a small budget holds the
// best of each. A command that was repeated counts once.
func fit(budget int, rankings ...[]Entry) []Entry {
	var chosen []Entry
	for place := range max(recallLatest, recallMatches) {
		for _, ranking := range rankings {
			if place >= len(ranking) {
				continue
			}
			e := ranking[place]
			size := len(e.Request) + len(e.Command) + len(e.Dir) + entryOverhead
			repeat := slices.ContainsFunc(chosen, func(c Entry) bool { return c.Command == e.Command && c.Dir == e.Dir && c.Request == e.Request })
			if size <= budget && !repeat {
				chosen, budget = append(chosen, e), budget-size
			}
		}
	}
	slices.SortFunc(chosen, func(a, b Entry) int { return cmp.Compare(a.ID, b.ID) })
	return chosen
}

func (s *Store) matching(ctx context.Context, request, host string) ([]Entry, error) {
	query := anyWord(request)
	if query == "" {
		return nil, nil
	}
	// The folder counts for little: every command run there has it.
	return collect(ctx, s, scanEntry, `
		WITH scores AS MATERIALIZED (
			SELECT rowid AS entry, bm25(entry_words, 2, 1, 0.2) AS score FROM entry_words WHERE entry_words MATCH ?1
		), best AS (
			SELECT max(id) AS entry, min(score) AS score FROM (SELECT * FROM scores ORDER BY score, entry DESC LIMIT ?2)
			JOIN entries ON id = entry WHERE host = ?3 GROUP BY request, command, dir
		) `+selectEntries+` JOIN best ON id = entry ORDER BY score, id DESC LIMIT ?4`,
		query, recallWindow, host, recallMatches)
}

// anyWord returns an FTS5 query for any of the telling words in text. Only
// letters and digits get into it, in quotes, so none is read as an operator.
func anyWord(text string) string {
	const common = " a about again all an and are at be by can did do earlier for from go how i in is it made me my of on or our " +
		"please show that the them then these this those to was we were what when where which with you "
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		if quoted := `"` + word + `"`; len(word) <= 64 && !strings.Contains(common, " "+word+" ") && !slices.Contains(words, quoted) {
			if words = append(words, quoted); len(words) == recallWords {
				break
			}
		}
	}
	return strings.Join(words, " OR ")
}
