// Package table reads delimited text as people, spreadsheets and dashboards save
// it: in any usual encoding, delimiter and locale, with titles, empty rows and units.
//
// What can be read in two ways is settled by the rest of the file or by a
// dialect, or else is an error that names the setting. Time and memory grow in
// step with the input, up to stated limits. The package does not know what any
// value means.
package table

import (
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/vrebalance/vrb/lang"
)

// Settings are what the user has said of a file, and where.
type Settings struct {
	lang.Dialect
	InBlock bool // as attributes of a block, not as flags
}

// Advice tells the user to give a setting, named as its flag, one of some values.
func (s Settings) Advice(flag string, values ...string) string {
	if !s.InBlock {
		return "give -" + flag + " " + strings.Join(values, " or ")
	}
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(value)
	}
	return "set " + strings.ReplaceAll(flag, "-", "_") + " = " + strings.Join(quoted, " or ")
}

// Reader reads files. The limits on size hold for all of them together.
type Reader struct {
	Settings
	spent size
}

// Text is a decoded file, which is yet to be read as a [Table] or as a [Frame].
type Text struct {
	Settings
	location *time.Location
	text     string
}

// Read reads a whole file, or stops as soon as it passes a limit.
func (r *Reader) Read(source io.Reader) (*Text, error) {
	location, err := r.Zone.Location()
	if err != nil {
		return nil, err
	}
	text, err := decode(source, &r.spent)
	if err != nil {
		return nil, err
	}
	return &Text{Settings: r.Settings, location: location, text: text}, nil
}
