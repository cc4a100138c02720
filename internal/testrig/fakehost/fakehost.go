// Package fakehost is a machine held in memory, for tests whose results must not
// depend on the programs and files of the machine that runs them.
package fakehost

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/nlsh-project/nlsh/internal/host"
)

// Home is the home folder of every Scope, and its current folder.
const Home = "/home/ada"

// Scope returns bash on a new Host with the given programs, which are separated
// by spaces, and files. A relative file is in Home, and one that ends in a slash
// is a folder.
func Scope(programs string, files ...string) (*host.Fixed, *Host) {
	h := &Host{OS: "linux", programs: slices.Sorted(strings.FieldsSeq(programs)), files: fstest.MapFS{}}
	for _, name := range files {
		h.Write(name, "")
	}
	return &host.Fixed{Machine: h, Folder: Home, Vars: map[string]string{"HOME": Home, "PATH": "/bin"}}, h
}

// Host implements host.Host. It has no links and can run nothing.
type Host struct {
	OS       string
	programs []string
	files    fstest.MapFS
}

// Write adds a file, named as for Scope.
func (h *Host) Write(name, content string) {
	file := &fstest.MapFile{Data: []byte(content)}
	if strings.HasSuffix(name, "/") {
		file.Mode = fs.ModeDir
	}
	if !path.IsAbs(name) {
		name = path.Join(Home, name)
	}
	h.files[key(name)] = file
}

func key(name string) string { return path.Clean("." + name) }

// Name implements host.Host.
func (*Host) Name() string { return "" }

// System implements host.Host.
func (h *Host) System() host.System { return host.System{OS: h.OS} }

// Stat implements host.Host.
func (h *Host) Stat(name string) (fs.FileInfo, error) { return h.files.Stat(key(name)) }

// Lstat implements host.Host.
func (h *Host) Lstat(name string) (fs.FileInfo, error) { return h.Stat(name) }

// ReadDir implements host.Host.
func (h *Host) ReadDir(name string) ([]fs.DirEntry, error) { return h.files.ReadDir(key(name)) }

// Open implements host.Host.
func (h *Host) Open(name string) (io.ReadCloser, error) { return h.files.Open(key(name)) }

// RealPath implements host.Host.
func (h *Host) RealPath(name string) (string, error) {
	_, err := h.Stat(name)
	return path.Clean(name), err
}

// LookPath implements host.Host.
func (h *Host) LookPath(name, _ string) (string, bool) {
	_, found := slices.BinarySearch(h.programs, name)
	return "/bin/" + name, found
}

// Programs implements host.Host.
func (h *Host) Programs(string) []string { return h.programs }

// Output implements host.Host.
func (*Host) Output(context.Context, string, ...string) ([]byte, error) {
	return nil, errors.ErrUnsupported
}
