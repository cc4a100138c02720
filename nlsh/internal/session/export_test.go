package session

// BreakThePrompt makes the next prompt panic.
func (s *Session) BreakThePrompt() { s.repl.editor = nil }
