package table

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const chunkSize = 64 << 10

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// decode gives a file as UTF-8 with "\n" at the end of each line.
func decode(source io.Reader, spent *size) (string, error) {
	source, err := narrowed(source)
	if err != nil {
		return "", err
	}
	text, err := readAll(source, spent)
	if err == nil && !utf8.ValidString(text) {
		text, err = charmap.Windows1252.NewDecoder().String(text)
	}
	if err != nil {
		return "", err
	}
	// DOS tools end a file with Ctrl-Z.
	text = strings.TrimSuffix(strings.TrimPrefix(text, "\ufeff"), "\x1a")
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	if strings.TrimSpace(text) == "" {
		return "", errors.New("the file is empty")
	}
	return unwrapped(text), nil
}

// narrowed looks at how a file begins, and converts it if it is UTF-16.
func narrowed(source io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(source)
	peeked, err := buffered.Peek(4)
	switch start := string(peeked); {
	case errors.Is(err, io.EOF):
		return strings.NewReader(start), nil
	case err != nil:
		return nil, err
	case start == "PK\x03\x04", start == "\xd0\xcf\x11\xe0":
		return nil, errors.New("this is a workbook or an archive, not text; save it as CSV")
	case start[:2] == "\x1f\x8b":
		return nil, errors.New("this is compressed with gzip; decompress it first")
	case start[:2] == "\xff\xfe", start[0] != 0 && start[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Reader(buffered), nil
	case start[:2] == "\xfe\xff", start[0] == 0 && start[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Reader(buffered), nil
	}
	return buffered, nil
}

// readAll joins what it has read only at the end, so a refusal costs no copy.
func readAll(source io.Reader, spent *size) (string, error) {
	spent.nextFile()
	var chunks []string
	for buffer := make([]byte, chunkSize); ; {
		n, err := io.ReadFull(source, buffer)
		chunk := string(buffer[:n])
		if strings.Contains(chunk, "\x00") {
			return "", errors.New("this is not text; save it as CSV in UTF-8")
		}
		if err := spent.add(chunk); err != nil {
			return "", err
		}
		if chunks = append(chunks, chunk); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return strings.Join(chunks, ""), nil
		}
		if err != nil {
			return "", err
		}
	}
}

// unwrapped undoes what a spreadsheet does to a file that it opened as one
// column: it puts each whole line in quotes.
func unwrapped(text string) string {
	var plain strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			if len(line) < 2 || line[0] != '"' || line[len(line)-1] != '"' {
				return text
			}
			line = line[1 : len(line)-1]
			if !strings.ContainsAny(line, ",;\t") || strings.Contains(strings.ReplaceAll(line, `""`, ""), `"`) {
				return text
			}
		}
		plain.WriteString(strings.ReplaceAll(line, `""`, `"`))
		plain.WriteByte('\n')
	}
	return plain.String()
}
