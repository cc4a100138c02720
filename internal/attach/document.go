package attach

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/k3a/html2text"
	"github.com/thedatashed/xlsxreader"
)

const (
	zipType = "application/zip"
	// maxUnpackedBytes can be checked before unpacking, because archive/zip
	// fails on an entry that outgrows its declared size.
	maxUnpackedBytes = 100 << 20
)

var errTooMuchText = fmt.Errorf("its text is %w of %s; attach a part of it", ErrTooBig, size(MaxBytes))

// documents are told apart by a part that each must have.
var documents = []struct {
	part, mime string
	extract    func(*zip.Reader, *extract) error
}{
	{"word/document.xml", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", wordText},
	{"xl/workbook.xml", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", excelText},
	{"META-INF/container.xml", "application/epub+zip", epubText},
}

// extract gathers a document's text, within the limit and while it is wanted.
type extract struct {
	ctx  context.Context
	text strings.Builder
}

func (e *extract) add(text string) error {
	if e.text.Len()+len(text) > MaxBytes {
		return errTooMuchText
	}
	e.text.WriteString(text)
	return e.ctx.Err()
}

// extracted runs a reader of documents, which may panic at a damaged one.
func extracted(ctx context.Context, read func(*extract) error) (text string, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		} else if err != nil && !errors.Is(err, ErrTooBig) {
			err = fmt.Errorf("it is damaged or locked (%w); save a fresh copy, or export it as text", err)
		}
	}()
	e := &extract{ctx: ctx}
	err = read(e)
	return strings.ToValidUTF8(e.text.String(), "\ufffd"), err
}

func openDocument(ctx context.Context, file File, data []byte) (File, error) {
	file.Kind = Other
	var err error
	file.text, err = extracted(ctx, func(e *extract) error {
		parts, err := zip.NewReader(bytes.NewReader(data), file.Size)
		for _, document := range documents {
			if err != nil && file.MIME == document.mime {
				return err
			}
			if err == nil && exists(parts, document.part) {
				file.Kind, file.MIME = Text, document.mime
				if err := checkUnpackedSize(parts); err != nil {
					return err
				}
				return document.extract(parts, e)
			}
		}
		return nil
	})
	return file, err
}

func exists(parts *zip.Reader, name string) bool {
	_, err := fs.Stat(parts, name)
	return err == nil
}

func checkUnpackedSize(parts *zip.Reader) error {
	var total uint64
	for _, part := range parts.File {
		if total += min(part.UncompressedSize64, maxUnpackedBytes+1); total > maxUnpackedBytes {
			return fmt.Errorf("unpacked, it is %w of %s; attach a part of it", ErrTooBig, size(maxUnpackedBytes))
		}
	}
	return nil
}

func eachToken(parts *zip.Reader, name string, visit func(xml.Token) error) error {
	part, err := parts.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	for decoder := xml.NewDecoder(part); err == nil; {
		var token xml.Token
		if token, err = decoder.Token(); err == nil {
			err = visit(token)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// wordText gives a line for each paragraph and each row of a table.
func wordText(parts *zip.Reader, e *extract) error {
	open := map[string]int{}
	visit := func(token xml.Token) error {
		text := ""
		switch token := token.(type) {
		case xml.StartElement:
			open[token.Name.Local]++
		case xml.CharData:
			if open["t"] > 0 {
				text = string(token)
			}
		case xml.EndElement:
			name := token.Name.Local
			open[name]--
			switch {
			case name == "p" && open["tc"] > 0:
				text = " "
			case name == "p", name == "tr", name == "br", name == "cr":
				text = "\n"
			case name == "tc", name == "tab" && open["tabs"] == 0:
				text = "\t"
			case name == "noBreakHyphen":
				text = "-"
			}
		}
		if open["Fallback"] > 0 || open["moveFrom"] > 0 { // second copies
			return nil
		}
		return e.add(text)
	}
	for _, pattern := range []string{"header*", "document", "footnotes", "endnotes", "comments", "footer*"} {
		names, _ := fs.Glob(parts, "word/"+pattern+".xml") // the patterns are valid
		for _, name := range names {
			if err := eachToken(parts, name, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// excelText gives each sheet as tab-separated rows.
func excelText(parts *zip.Reader, e *extract) error {
	book, err := xlsxreader.NewReaderZip(parts)
	if err != nil {
		return err
	}
	sheets := &xlsxreader.XlsxFileCloser{XlsxFile: *book}
	for _, sheet := range book.Sheets {
		if part := sheets.GetSheetFileForSheetName(sheet); part != nil && err == nil {
			err = checkSheet(parts, part.Name, e)
		}
		if err != nil {
			return err
		}
		err = e.add("## Sheet: " + sheet + "\n")
		for row := range book.ReadRows(sheet) { // read to the end, or its goroutine stays
			if err == nil {
				err = addRow(e, row)
			}
		}
	}
	return err
}

// checkSheet finds what the library would not report: broken XML, at which it
// stops quietly, and a negative string index, at which its own goroutine panics.
func checkSheet(parts *zip.Reader, name string, e *extract) error {
	isIndex := false
	return eachToken(parts, name, func(token xml.Token) error {
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "c" {
			isIndex = false
			for _, attribute := range start.Attr {
				isIndex = isIndex || attribute.Name.Local == "t" && attribute.Value == "s"
			}
		}
		if text, ok := token.(xml.CharData); ok && isIndex && bytes.HasPrefix(text, []byte("-")) {
			return errors.New("a cell names no string")
		}
		return e.ctx.Err()
	})
}

var oneCell = strings.NewReplacer("\t", " ", "\n", " ", "\r", "")

func addRow(e *extract, row xlsxreader.Row) error {
	const lastColumn = 16383 // XFD
	if row.Error != nil {
		return e.add(fmt.Sprintf("[row %d cannot be read: %v]\n", row.Index, row.Error))
	}
	column := 0
	for i, cell := range row.Cells {
		gap := max(min(cell.ColumnIndex(), lastColumn)-column, min(i, 1))
		column += gap
		if err := e.add(strings.Repeat("\t", gap) + oneCell.Replace(cell.Value)); err != nil {
			return err
		}
	}
	return e.add("\n")
}

// epubText gives the chapters in reading order.
func epubText(parts *zip.Reader, e *extract) error {
	var container struct {
		Root struct {
			Path string `xml:"full-path,attr"`
		} `xml:"rootfiles>rootfile"`
	}
	var book struct {
		Items []struct {
			ID   string `xml:"id,attr"`
			Href string `xml:"href,attr"`
		} `xml:"manifest>item"`
		Spine []struct {
			ID string `xml:"idref,attr"`
		} `xml:"spine>itemref"`
	}
	if err := unmarshal(parts, "META-INF/container.xml", &container); err != nil {
		return err
	}
	if err := unmarshal(parts, container.Root.Path, &book); err != nil {
		return err
	}
	places := map[string]string{}
	for _, item := range book.Items {
		href, _ := url.PathUnescape(item.Href) // a bad one is reported when it is opened
		places[item.ID] = path.Join(path.Dir(container.Root.Path), href)
	}
	for _, chapter := range book.Spine {
		page, err := fs.ReadFile(parts, places[chapter.ID])
		if err != nil {
			return err
		}
		if kind, _ := identify(page[:min(len(page), headBytes)]); kind != Text {
			return errors.New("a chapter is not text, as happens with DRM")
		}
		html, err := decode(page)
		if err != nil {
			return err
		}
		text := html2text.HTML2TextWithOptions(html, html2text.WithUnixLineBreaks(), html2text.WithLinksInnerText(), html2text.WithListSupport())
		if err := e.add(strings.TrimSpace(text) + "\n\n"); err != nil {
			return err
		}
	}
	return nil
}

func unmarshal[T any](parts *zip.Reader, name string, into *T) error {
	data, err := fs.ReadFile(parts, name)
	if err != nil {
		return err
	}
	return xml.Unmarshal(data, into)
}
