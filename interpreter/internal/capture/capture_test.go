package capture

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func filled(output string, limit, size int) *Buffer {
	b := New(limit)
	for piece := range slices.Chunk([]byte(output), size) {
		b.Add(piece)
	}
	return b
}

var outputs = map[string]struct {
	output, want string
	unfinished   bool
}{
	"lines":            {"a\tb\r\n找\r\n", "a\tb\n找\n", false},
	"no newline":       {"a\nb", "a\nb", true},
	"colour":           {"\x1b[1;31mred\x1b(B\x1b[m\n\x1b[0m", "red\n", false},
	"title and link":   {"\x1b]0;title\a\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\\n", "link\n", false},
	"progress":         {"get\n 10%\r 50%\r100%\r\ndone\n", "get\n100%\ndone\n", false},
	"erased progress":  {"working\r\x1b[K", "", false},
	"column one":       {"one\x1b[1Gtwo\n", "two\n", false},
	"redrawn lines":    {"pull\na 1\nb 1\n\x1b[2Aa 2\nb 2\n", "pull\na 2\nb 2\n", false},
	"overstrike":       {"N\bNA\bA_\b找\n\b", "NA找\n", false},
	"alternate screen": {"a\n\x1b[?1049hdrawn\r\n\x1b[5A\x1b[?25;1049lb\n", "a\nb\n", false},
	"reset":            {"\x1b[?47hdrawn\x1bcb\n", "b\n", false},
	"cleared":          {"a\x1b[H\x1b[2J", "a\n", false},
	"binary":           {"a\x00\x07\x7f\u009b\xff\xfeb\n", "a\uFFFDb\n", false},
	"stray escape":     {"\x1b]never ends\nnext\n", "\nnext\n", false},
}

func TestCleaning(t *testing.T) {
	for name, test := range outputs {
		for _, size := range []int{1, 3, 1 << 16} {
			if b := filled(test.output, 100, size); b.String() != test.want || b.Unfinished() != test.unfinished {
				t.Errorf("%s, in writes of %d: got %q, unfinished %v", name, size, b, b.Unfinished())
			}
		}
	}
}

func TestHeadAndTail(t *testing.T) {
	for _, lines := range []int{30, 2000, 100_000} {
		var output strings.Builder
		for i := range lines {
			fmt.Fprintf(&output, "%06d\n", i)
		}
		b := filled(output.String(), 70, 4000)
		want := fmt.Sprintf("000000\n000001\n000002\n[%d bytes left out]\n%06d\n%06d\n%06d\n", 7*(lines-6)+1, lines-3, lines-2, lines-1)
		if b.String() != want || cap(b.head)+cap(b.tail) > 64<<10 {
			t.Errorf("%d lines gave %q in %d bytes, want %q", lines, b, cap(b.head)+cap(b.tail), want)
		}
	}
}

func TestSecretsAreNotCutInHalf(t *testing.T) {
	got := filled("key "+strings.Repeat("s", 50_000)+"\nend\n", 100, 4000).String()
	if strings.Contains(got, "ss") || !strings.HasPrefix(got, "key\n") || !strings.HasSuffix(got, "\nend\n") {
		t.Errorf("got %q", got)
	}
}

func FuzzBuffer(f *testing.F) {
	for _, test := range outputs {
		f.Add(test.output, uint8(1), uint16(40))
		f.Add(test.output, uint8(250), uint16(9000))
	}
	f.Fuzz(func(t *testing.T, output string, times uint8, limit uint16) {
		output = strings.Repeat(output, int(times)+1)
		got := filled(output, int(limit), len(output)+1).String()
		control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if len(got) > int(limit) || !utf8.ValidString(got) || strings.ContainsFunc(got, control) {
			t.Errorf("got %q", got)
		}
		if pieces := filled(output, int(limit), 3).String(); len(output) < 4096 && pieces != got {
			t.Errorf("in pieces %q, but whole %q", pieces, got)
		}
	})
}

func BenchmarkAdd(b *testing.B) {
	output := bytes.Repeat([]byte(strings.Repeat("x", 79)+"\r\n"), 50)
	buffer := New(16 << 10)
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		buffer.Add(output)
	}
}
