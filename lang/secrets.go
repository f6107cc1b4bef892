package lang

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Secrets are texts that no message may hold.
type Secrets []string

// shortestSecret spares the 1 of ?key=1, which would be blotted out of every address.
const shortestSecret = 4

// Hide takes the secrets out of words from outside, since a server may echo a
// request and a program its environment.
func (s Secrets) Hide(words string) string {
	var pairs []string
	// The longest go first, since one may hold another.
	for _, secret := range slices.SortedFunc(slices.Values(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if quoted := strconv.Quote(secret); len(secret) >= shortestSecret {
			pairs = append(pairs, quoted[1:len(quoted)-1], Secret(secret).String(), secret, Secret(secret).String())
		}
	}
	return strings.NewReplacer(pairs...).Replace(words)
}

// LoginSecrets gives a password, and the form that basic authentication sends.
// A user with no password is a token.
func LoginSecrets(user, password string) Secrets {
	if user+password == "" {
		return nil
	}
	return Secrets{cmp.Or(password, user), base64.StdEncoding.EncodeToString([]byte(user + ":" + password))}
}

var secretName = regexp.MustCompile(`(?i)token|secret|pass|key|auth|cred|sig|jwt`)

// NamesSecret guesses whether a query's parameter or an environment variable holds one.
func NamesSecret(name string) bool { return secretName.MatchString(name) }

var plainSegment = regexp.MustCompile(`^(.{0,5}|[a-z]{1,16}([_.-][a-z]{1,16})*[0-9]{0,2})$`)

// SecretsInPath gives the segments of a URL's path that look more like a token than a word.
func SecretsInPath(path string) (secrets Secrets) {
	for segment := range strings.SplitSeq(path, "/") {
		if !plainSegment.MatchString(segment) || NamesSecret(segment) {
			secrets = append(secrets, segment)
		}
	}
	return secrets
}

// inURL matches a URL's login and query. It is no parser, since a message is
// most likely to quote a URL that does not parse.
var inURL = regexp.MustCompile(`://(?:([^\s"/?]+|[^\s"?]+)@)?[^\s"?]*(?:\?([^\s"#]+))?`)

// SecretsInURLs gives the logins and queries of the URLs in a text, as written and as meant.
func SecretsInURLs(text string) (secrets Secrets) {
	for _, match := range inURL.FindAllStringSubmatch(text, -1) {
		user, password, _ := strings.Cut(match[1], ":")
		secrets = append(secrets, cmp.Or(password, user), match[2])
		secrets = append(secrets, LoginSecrets(unescaped(url.PathUnescape, user), unescaped(url.PathUnescape, password))...)
		for parameter := range strings.SplitSeq(match[2], "&") {
			// Any other value is likely a word, as in format=text.
			if name, value, _ := strings.Cut(parameter, "="); NamesSecret(name) || len(value) > longestWord {
				secrets = append(secrets, value, unescaped(url.QueryUnescape, value))
			}
		}
	}
	return secrets
}

const longestWord = 12

func unescaped(unescape func(string) (string, error), text string) string {
	meant, _ := unescape(text) // empty where it has no other form
	return cmp.Or(meant, text)
}
