package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"math"
	"slices"
)

// Embedding is the meaning of a text according to one model. Vectors of
// different models are never compared.
type Embedding struct {
	Model  string
	Vector []float32
}

// minSimilarity keeps unrelated entries out when nothing is near.
const minSimilarity = 0.3

// EntriesWithoutVector returns the latest entries, newest first, that have a
// request and no vector from the model.
func (s *Store) EntriesWithoutVector(ctx context.Context, model string, limit int) ([]Entry, error) {
	return collect(ctx, s, scanEntry, selectEntries+` WHERE request != ''
		AND NOT EXISTS (SELECT 1 FROM entry_vectors WHERE entry = id AND model = ?) ORDER BY id DESC LIMIT ?`, model, limitOrAll(limit))
}

// SetEntryVectors stores a model's vectors by entry ID, in place of any others.
func (s *Store) SetEntryVectors(ctx context.Context, model string, vectors map[int64][]float32) error {
	return s.setVectors(ctx, `INSERT OR REPLACE INTO entry_vectors SELECT id, ?, ? FROM entries WHERE id = ?`, model, vectors)
}

// setVectors passes over rows that were deleted while their vectors were made.
func (s *Store) setVectors(ctx context.Context, statement, model string, vectors map[int64][]float32) error {
	if len(vectors) == 0 {
		return nil
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		for id, vector := range vectors {
			blob, err := binary.Append([]byte{}, binary.LittleEndian, vector)
			if err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, statement, model, blob, id); err != nil {
				return err
			}
		}
		return nil
	})
}

func decodeVector(blob []byte) []float32 {
	vector := make([]float32, len(blob)/4)
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(blob[4*i:]))
	}
	return vector
}

// nearest returns the entries closest to a meaning, closest first.
func (s *Store) nearest(ctx context.Context, meaning *Embedding, host string) ([]Entry, error) {
	if meaning == nil || len(meaning.Vector) == 0 {
		return nil, nil
	}
	type scored struct {
		id         int64
		similarity float64
	}
	scores, err := collect(ctx, s, func(rows *sql.Rows) (scored, error) {
		var id int64
		var blob sql.RawBytes
		err := rows.Scan(&id, &blob)
		return scored{id, cosine(meaning.Vector, decodeVector(blob))}, err
	}, `SELECT entry, vector FROM entry_vectors JOIN entries ON id = entry WHERE model = ? AND host = ? ORDER BY entry DESC LIMIT ?`,
		meaning.Model, host, recallWindow)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(scores, func(a, b scored) int { return cmp.Compare(b.similarity, a.similarity) })
	var ids []int64
	for _, score := range scores[:min(len(scores), recallMatches)] {
		if score.similarity >= minSimilarity {
			ids = append(ids, score.id)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	entries, err := s.Entries(ctx, Filter{IDs: ids})
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(slices.Index(ids, a.ID), slices.Index(ids, b.ID)) })
	return entries, err
}

// cosine is 0 for vectors that cannot be compared.
func cosine(a, b []float32) float64 {
	if len(a) != len(b) {
		return 0
	}
	var dot, normA, normB float32
	for i := range a {
		dot, normA, normB = dot+a[i]*b[i], normA+a[i]*a[i], normB+b[i]*b[i]
	}
	if normA == 0 || normB == 0 {
		return 0
	}
	return float64(dot) / math.Sqrt(float64(normA)*float64(normB))
}
