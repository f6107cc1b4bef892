package lang

import (
	"io"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/vrebalance/vrb/lang/internal/report"
)

// Diagnostics is the error for a configuration with mistakes. Neither field
// holds a secret: those in the source are overwritten with asterisks.
type Diagnostics struct { //nolint:errname // named as HCL's own list of errors is
	List  hcl.Diagnostics      // in source order
	Files map[string]*hcl.File // the source for snippets, by the names in List
}

func diagnosticsOf(log *report.Log) *Diagnostics {
	return &Diagnostics{List: log.Mistakes(), Files: log.Files()}
}

// Error gives each mistake on a line, with no snippets.
func (d *Diagnostics) Error() string {
	lines := make([]string, len(d.List))
	for i, diag := range d.List {
		lines[i] = diag.Summary + ": " + diag.Detail
		if diag.Subject != nil {
			lines[i] = report.Place(*diag.Subject) + ": " + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

// Render writes each mistake with its source. A width of 0 wraps no lines.
func (d *Diagnostics) Render(w io.Writer, width uint, color bool) error {
	return hcl.NewDiagnosticTextWriter(w, d.Files, width, color).WriteDiagnostics(d.List)
}
