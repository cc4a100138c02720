package verify

import (
	"path"
	"slices"
	"strings"
)

// wrapperFlags lists a wrapper's flags that take the next word, and those that
// take none. After any other flag we cannot tell where its command starts.
func wrapperFlags(name string) (valued, plain string, isWrapper bool) {
	switch name {
	case "sudo", "doas":
		return "-u -g", "-E -H -n -S", true
	case "env":
		return "-u", "", true
	case "nice":
		return "-n", "", true
	case "timeout":
		return "-k -s", "--foreground --preserve-status", true
	case "watch":
		return "-n", "-d -t -c", true
	case "xargs":
		return "-I -n -P -L -d -s -a -E", "-0 -r -t -p -i -x -0r -r0 --null --no-run-if-empty", true
	case "command", "exec", "nohup", "noglob", "setsid":
		return "", "", true
	}
	return "", "", false
}

// unwrap splits a command into the program's own words and the commands that it
// runs on this machine.
func unwrap(words []word) (own []word, inner [][]word) {
	name := path.Base(words[0].text)
	if name == "find" {
		return unwrapFind(words)
	}
	valued, plain, isWrapper := wrapperFlags(name)
	for i := 1; isWrapper && i < len(words); i++ {
		switch text := words[i].text; {
		case among(text, valued):
			i++
		case among(text, plain), words[i].isFlag() && among(text[:2], valued):
		case words[i].isFlag(), strings.HasPrefix(text, "PATH="), strings.Contains(text, " "):
			return words, nil
		case strings.Contains(text, "="), name == "timeout" && strings.IndexAny(text, "0123456789.") == 0:
		default:
			return words[:i], [][]word{words[i:]}
		}
	}
	return words, nil
}

// unwrapFind takes out the commands of -exec and its like, leaving one word for each.
func unwrapFind(words []word) (own []word, inner [][]word) {
	for i := 0; i < len(words); i++ {
		own = append(own, words[i])
		if !among(words[i].text, "-exec -execdir -ok -okdir") {
			continue
		}
		rest := words[i+1:]
		end := slices.IndexFunc(rest, func(w word) bool { return w.text == ";" || w.text == "+" })
		if end < 0 {
			break
		}
		own, inner = append(own, rest[end]), append(inner, rest[:end])
		i += end + 1
	}
	return own, inner
}
