// Package histfile reads the history files of bash and zsh.
package histfile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nlsh-project/nlsh/internal/host"
	"github.com/nlsh-project/nlsh/interpreter"
)

const maxBytes = 64 << 20

// Find lists the history files that hold something, the least recently written first.
func Find(getenv func(string) string) []string {
	home := getenv("HOME")
	zsh := cmp.Or(getenv("ZDOTDIR"), home)
	var names []string
	found := map[string]os.FileInfo{}
	for _, name := range []string{
		getenv("HISTFILE"), filepath.Join(home, ".bash_history"),
		filepath.Join(zsh, ".zsh_history"), filepath.Join(zsh, ".zhistory"), filepath.Join(zsh, ".histfile"),
	} {
		info, err := os.Stat(name)
		if err == nil && filepath.IsAbs(name) && info.Mode().IsRegular() && info.Size() > 0 &&
			!slices.ContainsFunc(names, func(other string) bool { return os.SameFile(info, found[other]) }) {
			names, found[name] = append(names, name), info
		}
	}
	slices.SortFunc(names, func(a, b string) int { return found[a].ModTime().Compare(found[b].ModTime()) })
	return names
}

// Read returns a file's commands, oldest first. Any that is not text is left out.
func Read(name string) ([]string, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is over 64 MiB; import its end, as saved by tail", name)
	}
	parse := parseBash
	if first, _, _ := bytes.Cut(data, []byte("\n")); isZsh(name, string(first)) {
		parse, data = parseZsh, unmetafy(data)
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // it replaces what it cannot decode
	commands := parse(strings.Split(strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), "\n"))
	return slices.DeleteFunc(commands, func(command string) bool {
		return strings.TrimSpace(command) == "" || strings.ContainsAny(command, "\x00\uFFFD")
	}), nil
}

func isZsh(name, firstLine string) bool {
	base := filepath.Base(name)
	return withoutZshStamp(firstLine) != firstLine || strings.Contains(base, "zsh") || base == ".zhistory" || base == ".histfile"
}

// parseBash takes each line for a command, until timestamps say where commands begin.
func parseBash(lines []string) (commands []string) {
	stamped, begins := false, true
	for _, line := range lines {
		switch stamp, comment := strings.CutPrefix(line, "#"); {
		case comment && len(stamp) >= 9 && strings.Trim(stamp, "0123456789") == "":
			stamped, begins = true, true
		case begins || !stamped || !continues(commands[len(commands)-1]):
			commands, begins = append(commands, line), false
		default:
			commands[len(commands)-1] += "\n" + line
		}
	}
	return commands
}

func parseZsh(lines []string) (commands []string) {
	continued := false
	for _, line := range lines {
		text, more := strings.CutSuffix(line, `\`)
		if continued {
			commands[len(commands)-1] += "\n" + text
		} else {
			commands = append(commands, withoutZshStamp(text))
		}
		continued = more
	}
	return commands
}

// withoutZshStamp removes the ": start:seconds;" of EXTENDED_HISTORY.
func withoutZshStamp(line string) string {
	stamp, command, found := strings.Cut(line, ";")
	if times, marked := strings.CutPrefix(stamp, ": "); found && marked && strings.Trim(times, "0123456789 ") == ":" {
		return command
	}
	return line
}

// unmetafy undoes zsh's way of writing the bytes that it uses for itself.
func unmetafy(data []byte) []byte {
	const meta = 0x83
	plain := data[:0]
	for i := 0; i < len(data); i++ {
		if data[i] == meta && i+1 < len(data) {
			i++
			data[i] ^= 0x20
		}
		plain = append(plain, data[i])
	}
	return plain
}

// continues reports an unfinished command. Shells with and without timestamps
// may share a file, so a line with none can also be a command of its own.
func continues(command string) bool {
	const longest, force = 16 << 10, "run "
	return len(command) < longest && interpreter.Inputs{Force: force}.Classify(force+command, &host.Fixed{}).Incomplete
}
