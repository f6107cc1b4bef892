package manual

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
)

func TestLinksResolve(t *testing.T) {
	for _, p := range allPages(t) {
		for _, link := range p.links() {
			if err := p.follow(t, link.text); err != nil {
				t.Errorf("%s: %s: %v", link.place, link.text, err)
			}
		}
	}
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	links := readPage(t, "README.md").links()
	for _, p := range allPages(t) {
		if path.Dir(p.name) == "docs" && !slices.ContainsFunc(links, func(link snippet) bool { return link.text == p.name }) {
			t.Errorf("README.md does not link to %s", p.name)
		}
	}
}

func TestABrokenLinkIsFound(t *testing.T) {
	readme := readPage(t, "README.md")
	for _, destination := range []string{"docs/none.md", "#none", "docs/language.md#none"} {
		if readme.follow(t, destination) == nil {
			t.Errorf("%s resolves", destination)
		}
	}
}

func (p page) links() []snippet {
	var links []snippet
	for _, link := range descendants[*ast.Link](p.root) {
		links = append(links, snippet{p.place(link), string(link.Destination)})
	}
	for _, image := range descendants[*ast.Image](p.root) {
		links = append(links, snippet{p.place(image), string(image.Destination)})
	}
	return links
}

// follow leaves links to other sites alone.
func (p page) follow(t *testing.T, destination string) error {
	link, err := url.Parse(destination)
	if err != nil || link.IsAbs() {
		return err
	}
	name := p.name
	if link.Path != "" {
		name = path.Join(path.Dir(p.name), link.Path)
	}
	if _, err := os.Stat(filepath.Join(repository, name)); err != nil {
		return errors.New("there is no such file")
	}
	if link.Fragment != "" && path.Ext(name) == ".md" && !readPage(t, name).anchors()[link.Fragment] {
		return errors.New("there is no such heading")
	}
	return nil
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// anchors names the headings as GitHub does.
func (p page) anchors() map[string]bool {
	anchors := map[string]bool{}
	for _, heading := range descendants[*ast.Heading](p.root) {
		slug := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(p.words(heading).text), ""), " ", "-")
		anchor := slug
		for n := 1; anchors[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", slug, n)
		}
		anchors[anchor] = true
	}
	return anchors
}
