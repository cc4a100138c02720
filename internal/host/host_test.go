package host

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestAbsAndAbbreviate(t *testing.T) {
	scope := &Fixed{Folder: "/srv/app", Vars: map[string]string{"HOME": "/home/me"}}
	for _, row := range []struct{ name, abs, short string }{
		{"a/../b", "/srv/app/b", "/srv/app/b"},
		{"~", "/home/me", "~"},
		{"~/x", "/home/me/x", "~/x"},
		{"~x", "/srv/app/~x", "/srv/app/~x"},
		{"/home/melon/", "/home/melon", "/home/melon"},
	} {
		abs := Abs(scope, row.name)
		if short := Abbreviate(scope, abs); abs != row.abs || short != row.short {
			t.Errorf("%q gave %q and %q, want %q and %q", row.name, abs, short, row.abs, row.short)
		}
	}
}

func TestProgramsSeesANewInstall(t *testing.T) {
	folder := t.TempDir()
	searchPath := folder + ":" + filepath.Join(folder, "missing")
	if got := Local().Programs(searchPath); len(got) != 0 {
		t.Fatalf("an empty folder lists %q", got)
	}
	for name, mode := range map[string]os.FileMode{"tool": 0o755, "notes": 0o644} {
		if err := os.WriteFile(filepath.Join(folder, name), nil, mode); err != nil {
			t.Fatal(err)
		}
	}
	later := time.Now().Add(time.Minute)
	if err := os.Chtimes(folder, later, later); err != nil {
		t.Fatal(err)
	}
	if got := Local().Programs(searchPath); !slices.Contains(got, "tool") {
		t.Errorf("Programs = %q, want tool among them", got)
	}
	for name, want := range map[string]bool{"tool": true, "notes": false, "./tool": false} {
		if _, found := Local().LookPath(name, searchPath); found != want {
			t.Errorf("LookPath(%q) found = %v, want %v", name, found, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for _, row := range []struct {
		os, release, ls string
		want            System
	}{
		{"linux", "ID=debian\nPRETTY_NAME=\"Debian 12\"\n", "/usr/bin/ls", System{OS: "linux", Distribution: "Debian 12", Tools: "GNU"}},
		{"linux", "", "/bin/busybox", System{OS: "linux", Tools: "BusyBox"}},
		{"darwin", "", "/bin/ls", System{OS: "darwin", Tools: "BSD"}},
	} {
		if got := Describe(row.os, row.release, row.ls, false); got != row.want {
			t.Errorf("Describe(%q, %q) = %+v, want %+v", row.os, row.ls, got, row.want)
		}
	}
}
