package program

import (
	"path"
	"strings"

	"github.com/nlsh-project/nlsh/safety/internal/effect"
	"github.com/nlsh-project/nlsh/safety/internal/word"
)

// extract accounts for an archive that is unpacked into a folder.
func (c *call) extract(folder string) {
	if folder == "" {
		folder = "."
	}
	c.Touch(effect.Access{Op: effect.Write, Name: folder, Tree: true, Folder: true, Content: word.Blur(c.out.Text)})
	c.Note(effect.Action{Level: effect.Medium, Reason: "unpacks an archive over whatever is there"})
}

func (c *call) tar() {
	archive, folder := c.value("-f --file"), c.value("-C --directory")
	adds := c.has("-r --append -u --update --delete -A --concatenate --catenate")
	if remotePath(archive) && !c.has("--force-local") {
		c.note(effect.Send)
	}
	switch {
	case c.has("-c --create") || adds:
		members := c.In(folder + "/.")
		if folder == "" {
			members = c.World
		}
		for _, name := range c.operands {
			members.Touch(effect.Access{Op: effect.Read, Name: name, Tree: true})
			if c.has("--remove-files") {
				members.Touch(effect.Access{Op: effect.Delete, Name: name, Tree: true})
			}
		}
		if c.has("--remove-files") && c.has("-T --files-from") {
			c.note(effect.Discard.Because("deletes the files that it archives"))
		}
		if adds {
			c.access("edit", effect.Access{Op: effect.Write, Mode: effect.Edit}, archive)
		} else {
			c.write(archive)
		}
	case c.has("-x --extract --get"):
		if c.read(archive); !c.has("-O --to-stdout --to-command") {
			c.extract(folder)
		}
	case c.has("-t --list -d --diff --compare --test-label"):
		c.read(archive)
	default:
		c.note(effect.Change)
	}
}

func (c *call) unzip() {
	c.read(c.operand(0))
	c.extract(c.value("-d"))
}

func (c *call) zip() {
	archive := c.operand(0)
	if archive != "-" && path.Ext(archive) == "" {
		archive += ".zip"
	}
	c.write(archive)
	c.read(c.after(1)...)
	if c.has("-m --move") {
		c.note(effect.Discard.Because("deletes the files that it archives"))
		for _, name := range c.after(1) {
			c.Touch(effect.Access{Op: effect.Delete, Name: name, Tree: c.tree})
		}
	}
}

// compress covers gzip and its like, which replace each file with another.
func (c *call) compress() {
	suffix := ".gz"
	for _, format := range [...][2]string{{"*bz* *bunzip2", ".bz2"}, {"*xz", ".xz"}, {"*lzma", ".lzma"}, {"*zstd", ".zst"}, {"*lz4", ".lz4"}, {"brotli", ".br"}, {"*compress", ".Z"}, {"lzip", ".lz"}} {
		if word.Among(c.name, format[0]) {
			suffix = format[1]
		}
	}
	keeps := c.has("-k --keep") || word.Among(suffix, ".zst .lz4 .br") && !c.has("--rm -j")
	expands := c.has("-d --decompress --uncompress") || strings.Contains(c.name, "un")
	if custom := c.value("-S --suffix"); custom != "" {
		suffix = custom
	}
	for _, name := range c.operands {
		if name == "-" {
			continue
		}
		if c.read(name); c.tree && c.isFolder(name) {
			c.Touch(effect.Access{Op: effect.Write, Mode: effect.Edit, Name: name, Tree: true})
			continue
		}
		made := name + suffix
		switch extension := path.Ext(name); {
		case c.has("-o"):
			made = c.value("-o")
		case expands && word.Among(extension, ".tgz .tbz .tbz2 .txz .tzst"):
			made = strings.TrimSuffix(name, extension) + ".tar"
		case expands && !strings.HasSuffix(name, suffix):
			made, name = name, name+suffix
		case expands:
			made = strings.TrimSuffix(name, suffix)
		}
		if c.write(made); !keeps {
			c.Touch(effect.Access{Op: effect.Consume, Name: name})
		}
	}
}
