package table

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const chunkSize = 64 << 10

var errNotText = errors.New(`this is not text in UTF-8: a workbook, an archive or an older encoding, perhaps; save it as CSV in UTF-8, which Excel calls "CSV UTF-8"`)

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// decode gives a file as UTF-8 with "\n" at the end of each line.
func decode(source io.Reader, spent *size) (string, error) {
	text, err := readAll(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), spent)
	if err != nil {
		return "", err
	}
	if !utf8.ValidString(text) {
		return "", errNotText
	}
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	if strings.TrimSpace(text) == "" {
		return "", errors.New("the file is empty")
	}
	return unwrapped(text), nil
}

// readAll joins what it has read only at the end, so a refusal costs no copy.
func readAll(source io.Reader, spent *size) (string, error) {
	spent.nextFile()
	var chunks []string
	for buffer := make([]byte, chunkSize); ; {
		n, err := io.ReadFull(source, buffer)
		chunk := string(buffer[:n])
		if strings.Contains(chunk, "\x00") {
			return "", errNotText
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
