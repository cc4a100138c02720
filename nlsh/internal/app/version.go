package app

import (
	"runtime/debug"
	"strings"
)

// version is set by the linker in a release build.
var version string

// Version names this build: by its release, or else as the Go toolchain stamped it.
func Version() string {
	if info, found := debug.ReadBuildInfo(); version == "" && found {
		return strings.Trim(info.Main.Version, "()")
	}
	return version
}
