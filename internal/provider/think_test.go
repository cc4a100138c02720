package provider

import (
	"slices"
	"strings"
	"testing"

	"github.com/nlsh-project/nlsh/internal/testrig/fakemodel"
)

func TestThoughtsAreRemoved(t *testing.T) {
	onEachWire(t, func(t *testing.T, w wire) {
		for text, want := range map[string]string{
			"<think>rm x?</think>ls":             "ls",
			"\n<think>\na < b\n</think>\n\nls\n": "ls\n",
			"<think></think>":                    "",
			"echo '<think>a</think>'":            "echo '<think>a</think>'",
			"  <thin":                            "  <thin",
			"<thing>":                            "<thing>",
			"```sh\nls é\n```":                   "```sh\nls é\n```",
		} {
			for _, pieces := range [][]string{{text}, strings.Split(text, "")} {
				client, _ := connect(t, Endpoint{Service: w.service}, fakemodel.Raw(w.text(pieces...)+w.end))
				equal(t, text, generate(t, client, asking("list")).Content, want)
			}
		}
	})
}

func TestUnfinishedThoughtIsCutOff(t *testing.T) {
	client, _ := connect(t, Endpoint{}, fakemodel.Text("<think>maybe rm x"))
	wantError(t, refused(t, client, asking("clean")), ErrCutOff, "thinking")
}

func FuzzThoughtFilter(f *testing.F) {
	f.Add(" <think>rm x?</think> ls", uint8(3))
	f.Add("<think></</think></think>", uint8(0))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		want := text
		if thought, ok := strings.CutPrefix(strings.TrimLeft(text, blanks), openThought); ok {
			_, answer, _ := strings.Cut(thought, closeThought)
			want = strings.TrimLeft(answer, blanks)
		}
		var filter thoughtFilter
		got := ""
		for piece := range slices.Chunk([]byte(text), int(size)+1) {
			got += filter.write(string(piece))
		}
		equal(t, "answer", got+filter.flush(), want)
	})
}
