package flink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	requestTimeout = 30 * time.Second
	maxReplyBytes  = 16 << 20
	maxReplyValues = 1_000_000 // two bytes can stand for a struct of a hundred
)

// client reads a JobManager's REST API.
type client struct {
	base *url.URL
	name string // the base without its user and query, which may be secret
	job  string // that the URL names, if any
	http *http.Client
}

var (
	jobInPath     = regexp.MustCompile(`/jobs/([0-9a-f]{32})(?:/.*)?$`)
	jobInFragment = regexp.MustCompile(`\b[0-9a-f]{32}\b`)
)

// newClient takes the URL of a cluster, or of a job in the API or the web UI.
func newClient(raw string) (*client, error) {
	base, err := url.Parse(raw)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the URL of Flink's web UI must look like http://host:8081")
	}
	c := &client{base: base, job: jobInFragment.FindString(base.Fragment), http: &http.Client{
		Timeout: requestTimeout,
		// Credentials must not follow a redirect elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if found := jobInPath.FindStringSubmatch(base.Path); found != nil {
		c.job, base.Path = found[1], strings.TrimSuffix(base.Path, found[0])
	}
	c.name = base.Scheme + "://" + base.Host + base.Path
	return c, nil
}

func get[T any](ctx context.Context, c *client, path ...string) (reply T, err error) {
	if err = fetch(ctx, c, c.base.JoinPath(path...), &reply); err == nil {
		return reply, nil
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return reply, fmt.Errorf("read /%s (Flink at %s): %w", strings.Join(path, "/"), c.name, err)
}

func fetch[T any](ctx context.Context, c *client, address *url.URL, reply *T) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return fmt.Errorf("the reply is larger than %d MiB", maxReplyBytes>>20)
	case err != nil:
		return err
	case bytes.Count(body, []byte(",")) > maxReplyValues:
		return fmt.Errorf("the reply has more than %s values", humanize.Comma(maxReplyValues))
	case json.Unmarshal(body, reply) != nil:
		return errors.New("the reply is not Flink's JSON; give the URL of its web UI, such as http://host:8081")
	}
	return nil
}
