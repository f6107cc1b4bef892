package command

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vrebalance/vrb/cmd/vrb/internal/report"
	"github.com/vrebalance/vrb/cmd/vrb/internal/view"
	"github.com/vrebalance/vrb/lang"
	"github.com/vrebalance/vrb/state"
)

// reporting is one run of report.
type reporting struct {
	*app
	out   string
	since time.Duration // 0 for all that the state holds
}

func (a *app) reportCommand() *cobra.Command {
	r := &reporting{app: a}
	command := &cobra.Command{
		Use:   "report",
		Short: "Write an HTML page of latency, load, limits and changes",
		Long: "Write one HTML page of charts that works offline: each topology's latency, load,\n" +
			"limits, learnt curve, changes and CPU saved. It reads the configuration and the\n" +
			"state, and no runtime. Give -out for the page, or -json for its figures.",
		Example: "vrb report -out report.html\nvrb report -since 24h -out today.html",
		Args:    arguments(0, 0),
		RunE: func(c *cobra.Command, _ []string) error {
			if err := r.checkFlags(c); err != nil {
				return err
			}
			config, err := a.loadConfig()
			if err != nil {
				return err
			}
			return a.withStore(c.Context(), state.OpenReadOnly, func(store *state.Store) error { return r.run(c.Context(), config, store) })
		},
	}
	command.Flags().StringVar(&r.out, "out", "", "Write the page to `FILE`; - is standard output")
	command.Flags().Var((*duration)(&r.since), "since", "Show only the `DURATION` up to the newest observation (default all)")
	a.configFlags(command)
	return command
}

func (r *reporting) checkFlags(c *cobra.Command) error {
	switch {
	case r.out == "" && !r.json:
		return misuse(c, "give -out FILE for the page, or -json for its figures")
	case r.out == standardStream && r.json:
		return misuse(c, "the page and -json cannot both go to standard output")
	case c.Flags().Changed("since") && r.since == 0:
		return misuse(c, "-since needs a time above 0, such as 24h")
	default:
		return r.checkPageFile(c, r.out)
	}
}

func (r *reporting) run(ctx context.Context, config *lang.Config, store *state.Store) error {
	page, err := r.buildPage(ctx, config, store, r.since)
	if err != nil {
		return err
	}
	if page.IsEmpty() {
		view.Warning(r.stderr, `there are no observations to show. Record some with "vrb observe -for 30m", "vrb watch" or "vrb observations import FILE"`)
	}
	if r.out != "" {
		if err := r.savePage(page, r.out); err != nil {
			return err
		}
	}
	return r.present(page, func() {})
}

// checkPageFile refuses, before any work is done, a path that would lose the page or another file.
func (a *app) checkPageFile(c *cobra.Command, path string) error {
	if !c.Flags().Changed("out") || path == standardStream {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return misuse(c, "-out=%s: %v", path, cause(err))
	}
	page, err := os.Stat(path)
	if path == "" || err == nil && page.IsDir() {
		return misuse(c, "-out needs the name of a file")
	}
	if kept, _ := os.Stat(a.state); os.SameFile(page, kept) || filepath.Clean(path) == filepath.Clean(a.state) {
		return misuse(c, "-out=%s would overwrite the state", path)
	}
	if err == nil && page.Mode().IsRegular() && page.Size() > 0 && !isHTML(path) {
		return misuse(c, "-out=%s would overwrite a file that is not an HTML page", path)
	}
	return nil
}

func isHTML(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 512)
	n, _ := io.ReadFull(file, start) // a shorter file is judged by what it has
	return strings.HasPrefix(http.DetectContentType(start[:n]), "text/html")
}

func (a *app) buildPage(ctx context.Context, config *lang.Config, store *state.Store, since time.Duration) (report.Page, error) {
	defer a.stderr.Progress("Drawing").Finish()
	return report.New(ctx, config, store, since)
}

func (a *app) savePage(page report.Page, path string) error {
	html, err := page.HTML()
	if err != nil {
		return err
	}
	if path == standardStream {
		_, err := a.stdout.Write(html)
		return err
	}
	if err := replaceFile(path, html); err != nil {
		return err
	}
	a.stderr.Linef("Wrote %s. Open it in a browser.", path)
	return nil
}
