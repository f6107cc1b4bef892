package lang

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/vrebalance/vrb/lang/internal/report"
)

// FormattableFiles names the *.vrb.hcl and *.vrbvars files in a directory, sorted.
func FormattableFiles(path string) ([]string, error) {
	dir, err := openDirectory(path)
	return dir.ending(".vrb.hcl", ".vrbvars"), err
}

// Format gives a file in the canonical layout, as UTF-8 with no byte-order mark
// and with the LF or CRLF that it had. JSON is left as it is. Bad syntax is a
// [*Diagnostics].
func Format(name string, src []byte) ([]byte, error) {
	if len(src) > MaxFileBytes {
		return nil, tooLarge(name, MaxFileBytes)
	}
	var log report.Log
	if log.Parse(name, src); log.Failed() {
		if strings.Contains(name, ".vrbvars") {
			log.HideFile(name) // nothing here says which values are sensitive
		}
		return nil, diagnosticsOf(&log)
	}
	if report.IsJSON(name) {
		return src, nil
	}
	return hclwrite.Format(report.Normalize(src)), nil
}
