package cache

import "strings"

const (
	maxRequestBytes = 1 << 10
	maxCommandBytes = 8 << 10

	// secretPlaceholder starts what nlsh's redactor leaves in place of a secret.
	secretPlaceholder = "NLSH_SECRET_"
)

// storable reports whether an answer's text may be written to the file.
func (c *Cache) storable(answer Answer) bool {
	switch {
	case strings.TrimSpace(answer.Request) == "", strings.HasPrefix(answer.Request, " "):
		return false
	case len(answer.Request) > maxRequestBytes, len(answer.Command) > maxCommandBytes:
		return false
	}
	return !c.holdsSecret(answer.Request) && !c.holdsSecret(answer.Command)
}

func (c *Cache) holdsSecret(text string) bool {
	return strings.Contains(text, secretPlaceholder) || c.options.Redact != nil && c.options.Redact(text) != text
}
