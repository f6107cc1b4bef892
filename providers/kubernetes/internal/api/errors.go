package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"
)

// Error is a failed call. Its message holds no credential.
type Error struct {
	Code int // of HTTP; 0 if the server gave no usable answer
	// Unserved is set for a 404 that is about the path, and not about an object.
	Unserved bool
	message  string
}

func (e *Error) Error() string { return e.message }

// Code gives the HTTP status with which the server refused a call, or else 0.
func Code(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return 0
}

// resource gives one such as "pods/resize".
func (c call) resource() string {
	sub, _, _ := strings.Cut(c.Sub, "/")
	return strings.TrimSuffix(c.Resource+"/"+sub, "/")
}

func (c call) where() string {
	if c.Namespace == "" {
		return ""
	}
	return fmt.Sprintf(" in namespace %q", c.Namespace)
}

func (c *Client) failed(call call, err error) error {
	failure := &Error{}
	refusal, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered {
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err
		}
		if errors.Is(err, context.DeadlineExceeded) {
			return c.explain(failure, call, "no answer in time")
		}
		return c.explain(failure, call, err.Error())
	}
	status := refusal.Status()
	failure.Code = int(status.Code)
	foreign := apierrors.IsUnexpectedServerError(err)
	failure.Unserved = failure.Code == http.StatusNotFound && (foreign || status.Details == nil || status.Details.Name == "")
	switch {
	case failure.Code == http.StatusUnauthorized:
		return c.explain(failure, call, "the credentials were not accepted; they may have expired")
	case foreign: // such as a proxy's page, which may echo the request's headers
		return c.explain(failure, call, fmt.Sprintf("HTTP %d %s", failure.Code, http.StatusText(failure.Code)))
	case failure.Code == http.StatusForbidden && strings.Contains(status.Message, "cannot "+call.verb+" resource"):
		_, user, _ := strings.Cut(status.Message, "forbidden: ")
		user, _, _ = strings.Cut(user, " cannot ")
		failure.message = c.secrets.Hide(fmt.Sprintf("missing permission: %s needs the verb %q on the resource %q%s",
			cmp.Or(user, "vrb"), call.verb, call.resource(), call.where()))
		return failure
	default:
		return c.explain(failure, call, status.Message)
	}
}

// garbled is the error for a reply that could not be decoded.
func (c *Client) garbled(ctx context.Context, call call) error {
	if err := ctx.Err(); err != nil {
		return c.failed(call, err)
	}
	return c.explain(&Error{}, call, "the reply is cut short, or is not the API's JSON")
}

func (c *Client) explain(failure *Error, call call, why string) error {
	failure.message = c.secrets.Hide(fmt.Sprintf("%s %s%s (Kubernetes at %s): %s", call.verb, call.resource(), call.where(), c.server, why))
	return failure
}

// unreadable leaves out what the parser said, which may quote a credential.
func unreadable(rules *clientcmd.ClientConfigLoadingRules, err error) error {
	files := strings.Join(rules.GetLoadingPrecedence(), " or ")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the kubeconfig %s does not exist", files)
	case strings.Contains(err.Error(), fs.ErrPermission.Error()):
		return fmt.Errorf("the kubeconfig %s may not be read by this user", files)
	default:
		return fmt.Errorf("%s is not a valid kubeconfig; kubectl config view says why", files)
	}
}
