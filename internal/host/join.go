package host

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Join writes a command whose words bash and zsh both take exactly as they are.
func Join(words ...string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return "", errors.New("an argument cannot hold a NUL byte")
		}
		// Quote leaves these bare, but the user's options may give them a meaning.
		if quoted[i] == word && strings.ContainsAny(word, "!^#") {
			quoted[i] = "'" + word + "'"
		}
	}
	return strings.Join(quoted, " "), nil
}
