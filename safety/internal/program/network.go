package program

import (
	"path"
	"slices"
	"strings"

	"github.com/nlsh-project/nlsh/safety/internal/effect"
	"github.com/nlsh-project/nlsh/safety/internal/word"
)

// remotePath reports whether a name is host:path or a URL.
func remotePath(name string) bool {
	machine, _, found := strings.Cut(name, ":")
	return found && machine != "" && !strings.Contains(machine, "/")
}

// fileName is what a download is called.
func fileName(url string) string {
	url, _, _ = strings.Cut(url, "#")
	if _, rest, found := strings.Cut(url, "://"); found {
		url = rest
	}
	if !strings.Contains(url, "/") && word.Known(url) || strings.HasSuffix(url, "/") {
		return "index.html"
	}
	return path.Base(url)
}

func (c *call) download(op effect.Op, name string) {
	c.access("download", effect.Access{Op: op}, name)
}

func (c *call) curl() {
	urls := slices.Concat(c.operands, c.values("--url"))
	c.note(effect.Fetch)
	c.leaks(slices.Concat(urls, c.values("-H --header -A --user-agent -b --cookie -e --referer")))
	for _, url := range urls {
		if name, local := strings.CutPrefix(url, "file://"); local {
			c.read(name)
		} else if word.Among(url, "gopher://* dict://* telnet://* smtp*://*") {
			c.note(effect.Send)
		}
	}
	for _, body := range c.values("-d --data --data-* --json -F --form --form-string -H --header") {
		_, file, fromFile := strings.Cut(body, "@")
		if fromFile && (body[0] == '@' || strings.Contains(body, "=@")) {
			file, _, _ = strings.Cut(file, ";")
			c.note(effect.Send)
			c.access("upload", effect.Access{Op: effect.Read}, file)
		}
	}
	if c.has("-d --data --data-* --json -F --form --form-string") {
		if c.has("-G --get") {
			c.leaks(c.values("-d --data --data-*"))
		} else {
			c.note(effect.Send)
		}
	}
	if method := strings.ToUpper(c.value("-X --request")); method == "DELETE" {
		c.note(effect.Drop)
	} else if method != "" && !word.Among(method, "GET HEAD OPTIONS") {
		c.note(effect.Remote)
	}
	folder := c.value("--output-dir")
	for _, name := range c.values("-o --output") {
		c.download(effect.Write, path.Join(folder, name))
	}
	if c.has("-J --remote-header-name") {
		c.note(effect.Tweak.Because("saves a file under a name that the server picks"))
	}
	for _, url := range urls {
		if url, _, _ = strings.Cut(url, "?"); c.has("-O --remote-name --remote-name-all") {
			c.download(effect.Write, path.Join(folder, fileName(url)))
		}
	}
}

func (c *call) wget() {
	c.note(effect.Fetch)
	c.leaks(slices.Concat(c.operands, c.values("--header -U --user-agent")))
	switch {
	case c.has("--spider"):
	case c.has("-O --output-document"):
		c.download(effect.Write, c.value("-O --output-document"))
	case c.has("-r --recursive -m --mirror -p --page-requisites -i --input-file -x --content-disposition"):
		c.note(effect.Tweak.Because("downloads files"))
	default:
		for _, url := range c.operands {
			name := path.Join(c.value("-P --directory-prefix"), fileName(url))
			if exists, _ := c.Stat(name); !exists || c.has("-N --timestamping -c --continue") {
				c.download(effect.Write, name)
			} else {
				c.download(effect.Create, name+".1")
			}
		}
	}
}

func (c *call) httpie() {
	c.note(effect.Fetch)
	c.leaks(c.operands)
	method, items := c.operand(0), c.after(2)
	if method != strings.ToUpper(method) && !word.Among(method, "get post put patch delete") || strings.ContainsAny(method, ":.") {
		method, items = "GET", c.after(1)
	}
	carries := func(item string) bool { return strings.ContainsAny(item, "=@") && !strings.Contains(item, "==") }
	switch method = strings.ToUpper(method); {
	case method == "DELETE":
		c.note(effect.Drop)
	case c.in.Fed || slices.ContainsFunc(items, carries):
		c.note(effect.Send)
	case method != "GET" && method != "HEAD":
		c.note(effect.Remote)
	}
}

func (c *call) netcat() {
	switch {
	case c.in.Fed:
		c.note(effect.Send)
	case c.has("-z"):
		c.note(effect.Fetch)
	default:
		c.note(effect.Remote.Because("opens a network connection"))
	}
}

func (c *call) socat() {
	c.netcat()
	for _, address := range c.operands {
		switch kind, _, _ := strings.Cut(strings.ToLower(address), ":"); {
		case kind == "exec" || kind == "system":
			c.note(effect.Foreign.Because("lets the other end run commands"))
		case word.Among(kind, "file open gopen create") || strings.HasPrefix(kind, "/"):
			c.note(effect.Send)
			c.note(effect.Change)
		}
	}
}

func (c *call) ssh() {
	command := c.after(1)
	c.note(effect.Remote.Because("runs commands on " + c.operand(0)))
	c.start.Remote = true
	switch {
	case len(command) > 0:
		c.Eval(strings.Join(command, " "), c.start)
		if c.in.Fed {
			c.note(effect.Send)
		}
	case c.in.Fed:
		c.session()
	}
	c.out = word.Stream{Text: word.Fetched}
}

// sshOption follows the options that run a command here.
func (c *call) sshOption() {
	for _, option := range c.values("-o") {
		at := strings.IndexAny(option, "= ")
		if at > 0 && strings.HasSuffix(strings.ToLower(option[:at]), "command") {
			c.note(effect.Run)
			c.Eval(option[at+1:], Start{})
		}
	}
}

// transfer covers rsync, scp and the cloud tools' copies: sources, then a target.
func (c *call) transfer() {
	if len(c.operands) < 2 {
		if slices.ContainsFunc(c.operands, remotePath) {
			c.note(effect.Fetch)
		}
		return
	}
	sources, target := c.operands[:len(c.operands)-1], c.operands[len(c.operands)-1]
	prunes := c.has("--del --delete*") || c.title == "rclone sync" || c.title == "gsutil rsync" && c.has("-d")
	moves := c.has("--remove-source-files --remove-sent-files") || word.Among(path.Base(strings.ReplaceAll(c.title, " ", "/")), "mv move moveto")
	content := word.Unknown
	for _, source := range sources {
		if remotePath(source) {
			content = word.Fetched
			if c.note(effect.Fetch); moves {
				c.note(effect.Drop)
			}
			continue
		}
		c.Touch(effect.Access{Op: effect.Read, Name: source, Tree: true})
		if moves {
			c.Touch(effect.Access{Op: effect.Delete, Name: source, Tree: true})
		}
	}
	if remotePath(target) || word.Wild(target) && word.Prefix(target) == "" {
		if c.note(effect.Send); prunes {
			c.note(effect.Drop)
		}
		if remotePath(target) {
			return
		}
	}
	for _, source := range sources {
		if remotePath(source) {
			_, source, _ = strings.Cut(source, ":")
		}
		final, folder := target, c.isFolder(source)
		whole := strings.HasSuffix(source, "/") && c.name != "scp" || source == "" || c.has("-R --relative --files-from") || c.title != c.name && !strings.HasSuffix(c.title, "cp")
		if !whole && (c.isFolder(target) || strings.HasSuffix(target, "/") || len(sources) > 1 || folder && c.name == "rsync") {
			final = target + "/" + path.Base(source)
		}
		if strings.ContainsAny(source, "*?") {
			final = target
		}
		if prunes {
			c.Touch(effect.Access{Op: effect.Delete, Name: final + "/" + word.Every})
		}
		c.Touch(effect.Access{Op: effect.Write, Name: final, Tree: true, Folder: folder, Content: content})
		c.Note(effect.Action{Level: effect.Medium, Reason: "may overwrite files"})
	}
}
