package attach

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// wordGap is the narrowest gap between words, as a fraction of the font's size.
const wordGap = 0.15

// pageText recovers words and lines from where the text is drawn, because many
// PDFs hold no spaces. The library's GetPlainText runs such words together, and
// its Content looks the font up again for every glyph, taking a second a page.
func pageText(page pdf.Page) string {
	contents := page.V.Key("Contents")
	if contents.IsNull() {
		return ""
	}
	p := pen{page: page, fonts: map[string]*font{}, scale: 1}
	pdf.Interpret(contents, func(stack *pdf.Stack, operator string) {
		operands := make([]pdf.Value, max(stack.Len(), 6))
		for i := stack.Len() - 1; i >= 0; i-- {
			operands[i] = stack.Pop()
		}
		p.do(operator, operands)
	})
	return strings.TrimSpace(p.text.String())
}

type font struct {
	pdf.TextEncoding
	first  int
	widths []float64 // in thousandths of the size; none for built-in and composite fonts
}

// pen follows the text operators of a page.
type pen struct {
	page  pdf.Page
	fonts map[string]*font
	text  strings.Builder

	font        *font
	size, scale float64
	lineX, x, y float64 // where the line starts, and where the next text goes
	endX, endY  float64 // where the last text ended
}

func (p *pen) do(operator string, operands []pdf.Value) {
	switch operator {
	case "BT":
		p.lineX, p.x, p.y, p.scale = 0, 0, 0, 1
	case "Tf":
		p.choose(operands[0].Name())
		p.size = operands[1].Float64()
	case "Tm":
		p.scale = math.Hypot(operands[0].Float64(), operands[1].Float64())
		p.lineX, p.y = operands[4].Float64(), operands[5].Float64()
		p.x = p.lineX
	case "Td", "TD":
		p.lineX, p.y = p.lineX+p.scale*operands[0].Float64(), p.y+p.scale*operands[1].Float64()
		p.x = p.lineX
	case "T*", "'", `"`:
		p.x, p.y = p.lineX, p.y-p.em()
		p.show(operands[0].RawString() + operands[2].RawString())
	case "Tj":
		p.show(operands[0].RawString())
	case "TJ":
		for i := range operands[0].Len() {
			item := operands[0].Index(i) // a string, or a step back
			p.x -= item.Float64() / 1000 * p.em()
			p.show(item.RawString())
		}
	}
}

func (p *pen) em() float64 { return math.Abs(p.size * p.scale) }

func (p *pen) choose(name string) {
	if p.fonts[name] == nil {
		f := p.page.Font(name)
		p.fonts[name] = &font{f.Encoder(), f.FirstChar(), f.Widths()}
	}
	p.font = p.fonts[name]
}

func (p *pen) show(codes string) {
	if codes == "" || p.font == nil {
		return
	}
	text := p.font.Decode(codes)
	switch {
	case math.Abs(p.y-p.endY) > p.em()/2:
		p.text.WriteByte('\n')
	case p.x-p.endX > wordGap*p.em() && !strings.HasSuffix(p.text.String(), " ") && !strings.HasPrefix(text, " "):
		p.text.WriteByte(' ')
	}
	p.text.WriteString(text)
	p.x += p.font.width(codes, text) * p.em()
	p.endX, p.endY = p.x, p.y
}

// width errs on the wide side when it has to guess, so that no word is split.
func (f *font) width(codes, text string) (ems float64) {
	if len(f.widths) == 0 {
		return float64(utf8.RuneCountInString(text))
	}
	for _, code := range []byte(codes) {
		if i := int(code) - f.first; i >= 0 && i < len(f.widths) {
			ems += f.widths[i] / 1000
		}
	}
	return ems
}
