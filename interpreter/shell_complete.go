package interpreter

import "context"

// Complete finishes the word before the cursor, a byte offset in line.
func (s *Shell) Complete(_ context.Context, _ string, cursor int) (Completions, error) {
	return Completions{Start: cursor}, nil
}
