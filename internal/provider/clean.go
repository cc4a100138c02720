package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// minKeyLength tells a real key from a filler such as "ollama", which is also a word.
const minKeyLength = 12

// clean makes text fit to leave the machine.
func (c *Client) clean(text string) string {
	if text == "" {
		return ""
	}
	text = c.redact(strings.ToValidUTF8(text, "\uFFFD"))
	if key := c.endpoint.APIKey; len(key) >= minKeyLength {
		text = strings.ReplaceAll(text, key, "[key]")
	}
	return text
}

// cleanResult redacts before it shortens, because half a secret is not recognised.
func (c *Client) cleanResult(result string) string {
	return cmp.Or(shorten(c.clean(result), maxResultBytes), "(empty)")
}

// cleanArguments always returns a JSON object, since services refuse a history
// that holds anything else, even if their own model wrote it.
func (c *Client) cleanArguments(arguments string) string {
	arguments = strings.TrimSpace(arguments)
	switch {
	case arguments == "":
		return "{}"
	case arguments[0] == '{' && json.Valid([]byte(arguments)):
		return c.cleanJSON(arguments)
	}
	return `{"invalid_json":` + quote(c.clean(arguments)) + `}`
}

// cleanJSON cleans each string of a valid JSON document. The redactor sees them
// decoded, so escapes neither hide a secret nor get broken.
func (c *Client) cleanJSON(document string) string {
	var out strings.Builder
	previous := ""
	for rest := strings.ToValidUTF8(document, "\uFFFD"); ; {
		between, literal, after := cutStringLiteral(rest)
		out.WriteString(between)
		if literal == "" {
			return out.String()
		}
		text := unquote(literal)
		cleaned := c.clean(text)
		if cleaned == text && strings.TrimSpace(between) == ":" {
			// Some values are secret only by their name, as in "password": "tulip".
			if named, ok := strings.CutPrefix(c.clean(previous+"="+text), previous+"="); ok {
				cleaned = named
			}
		}
		if cleaned != text {
			literal = quote(cleaned)
		}
		out.WriteString(literal)
		previous, rest = text, after
	}
}

func cutStringLiteral(document string) (before, literal, after string) {
	start := strings.IndexByte(document, '"')
	for i := start + 1; start >= 0 && i < len(document); i++ {
		switch document[i] {
		case '\\':
			i++
		case '"':
			return document[:start], document[start : i+1], document[i+1:]
		}
	}
	return document, "", ""
}

func quote(text string) string {
	var literal strings.Builder
	encoder := json.NewEncoder(&literal)
	encoder.SetEscapeHTML(false) // the model reads this, and would copy \u0026 for &
	_ = encoder.Encode(text)     // a string always encodes
	return strings.TrimSpace(literal.String())
}

// unquote returns the text of a JSON string, and any other JSON value as it is.
func unquote(value string) string {
	var text string
	if json.Unmarshal([]byte(value), &text) != nil {
		return value
	}
	return text
}

// shorten keeps the head and the tail of a text that is longer than limit bytes.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/2], text[len(text)-limit/2:]
	return strings.ToValidUTF8(fmt.Sprintf("%s [%d bytes left out] %s", head, len(text)-len(head)-len(tail), tail), "")
}
