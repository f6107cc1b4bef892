package promises

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vrebalance/vrb/cmd/vrb/internal/command"
)

// workIn makes a copy of a folder the working directory.
func workIn(t *testing.T, folder string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "work")
	if err := os.CopyFS(dir, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv("VRB_STATE", "")
}

// vrb runs a command line that must succeed, and gives its output.
func vrb(t *testing.T, line string) string {
	t.Helper()
	code, stdout, stderr := try(t, line)
	if code != 0 {
		t.Fatalf("vrb %s: exit status %d: %s", line, code, stderr)
	}
	return stdout
}

func try(t *testing.T, line string) (code int, stdout, stderr string) {
	var out, errs bytes.Buffer
	code = command.Run(t.Context(), strings.Fields(line), strings.NewReader(""), &out, &errs)
	return code, out.String(), errs.String()
}

// leaf is a value in a JSON document.
type leaf struct {
	path  string
	value json.Token
}

// leaves flattens JSON documents. The index function names an element of a list.
func leaves(t *testing.T, documents string, index func(int) string) (found []leaf) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(documents))
	next := func() json.Token {
		token, err := decoder.Token()
		if err != nil {
			t.Fatalf("%v in %s", err, documents)
		}
		return token
	}
	var walk func(path string)
	walk = func(path string) {
		switch token := next(); token {
		case json.Delim('{'):
			for decoder.More() {
				walk(fmt.Sprint(path, ".", next()))
			}
			next()
		case json.Delim('['):
			for i := 0; decoder.More(); i++ {
				walk(path + index(i))
			}
			next()
		default:
			found = append(found, leaf{path, token})
		}
	}
	for decoder.More() {
		walk("")
	}
	return found
}
