package table

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/vrebalance/vrb/lang"
)

var (
	// commaNumber is a line that may be one number. A longer first part is a Unix time.
	commaNumber = regexp.MustCompile(`^((\d{1,8}|\d{1,3}(?:[. \x{a0}\x{202f}]\d{3})+)((?:,\d+)*(?:\.\d+)?))(?:[eE][+-]?\d+)?[\pL%/ ]*$`)
	thousands   = regexp.MustCompile(`^[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$`)
)

// commas is what the lines of a table show of what their commas are for.
type commas struct {
	example        line // the first that has one
	someLack       bool
	allThousands   bool // each could set off thousands
	firstPartsRise bool // as times do
}

// settleCommas decides whether lines such as 1,200 hold a time and a value, or one number.
func (t *Text) settleCommas(s shape) (shape, error) {
	if s.headed && s.width > 1 || s.width > 1 && s.delimiter != ',' {
		return s, nil
	}
	c, doubtful := t.surveyCommas(s)
	if !doubtful {
		return s, nil
	}
	single := s
	single.delimiter, single.width = noDelimiter, 1
	named := s.headed || s.titled
	switch {
	case t.Decimal == lang.DecimalComma, t.Decimal == lang.DecimalPoint && c.allThousands:
		return single, nil
	case t.Decimal == lang.DecimalPoint, c.firstPartsRise && !c.allThousands && !c.someLack && !named:
		return s, nil
	case named && c.someLack, !c.firstPartsRise && (named || c.someLack):
		return single, nil
	}
	return s, atLine(c.example.above+1, fmt.Errorf("in %s the comma may split a timestamp from a value, mark decimals or group thousands; add the header timestamp,value, or %s",
		Quote(c.example.text), t.Advice("decimal", string(lang.DecimalComma), string(lang.DecimalPoint))))
}

// surveyCommas is doubtful if a line has a comma, and each could be one number.
func (t *Text) surveyCommas(s shape) (c commas, doubtful bool) {
	if !strings.Contains(t.text[s.first.offset:], ",") {
		return c, false
	}
	c.allThousands, c.firstPartsRise = true, true
	here, last := line{above: s.first.above - 1}, -1.0
	for text := range strings.Lines(t.text[s.first.offset:]) {
		here.text, here.above = strings.TrimSpace(text), here.above+1
		if s.headed && here.above == s.first.above || IsMissing(here.text) || strings.EqualFold(here.text, "NaN") || isRemark([]string{here.text}, 1) {
			continue
		}
		parts := commaNumber.FindStringSubmatch(here.text)
		if parts == nil {
			return c, false
		}
		digits, firstPart, rest := parts[1], parts[2], parts[3]
		grouped := thousands.MatchString(digits)
		switch {
		case !strings.Contains(rest, ","):
			c.someLack = true
		case !grouped && strings.ContainsAny(rest[1:], ",."):
			return c, false
		default:
			c.example, c.allThousands = cmp.Or(c.example, here), c.allThousands && grouped
		}
		first, err := strconv.ParseFloat(firstPart, 64)
		c.firstPartsRise, last = c.firstPartsRise && err == nil && first > last, first
	}
	return c, c.example.text != ""
}
