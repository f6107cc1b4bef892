package flux

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vrebalance/vrb/lang"
)

const (
	maxFileBytes = 1 << 20
	maxDepth     = 64
	maxValues    = 50_000 // with aliases expanded
)

// document is what vrb needs of a Flux file.
type document struct {
	Name           text
	Includes       []include
	Components     []component
	Spouts, Bolts  []component
	Streams        []stream
	TopologySource *component `yaml:"topologySource"`
}

type include struct {
	File               text
	Resource, Override text
}

// component is a spout, a bolt, or a Java object that one of those is given.
type component struct {
	ID              text
	ClassName       text `yaml:"className"`
	Parallelism     text
	ConstructorArgs []yaml.Node `yaml:"constructorArgs"`
	ConfigMethods   []struct {
		Name text
		Args []yaml.Node
	} `yaml:"configMethods"`
}

type stream struct {
	From, To text
	Grouping struct {
		StreamID text `yaml:"streamId"`
	}
}

// readText gives a file as UTF-8 with no byte-order mark.
func readText(path string) ([]byte, error) {
	content, err := lang.ReadFile(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err == nil && bytes.IndexByte(content, 0) >= 0 {
		err = errors.New("it is not text, or is UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}

func readDocument(path string) (doc document, err error) {
	content, err := readText(path)
	if err != nil {
		return doc, err
	}
	var root yaml.Node
	if err = yaml.Unmarshal(mask(content), &root); err == nil {
		err = new(census).take(&root, 0)
	}
	if err == nil {
		err = root.Decode(&doc)
	}
	if err != nil {
		return doc, fmt.Errorf("%s: %s", path, explain(err))
	}
	return doc, nil
}

// census counts a document's values, to refuse one that aliases make endless.
type census struct{ values int }

func (c *census) take(node *yaml.Node, depth int) error {
	switch c.values++; {
	case depth > maxDepth:
		return fmt.Errorf("line %d: it nests more than %d deep", node.Line, maxDepth)
	case c.values > maxValues:
		return fmt.Errorf("it holds more than %d values, with its aliases expanded", maxValues)
	case node.Alias != nil:
		return c.take(node.Alias, depth+1)
	case node.Kind == yaml.MappingNode:
		keepLastOfEachKey(node)
	}
	for _, child := range node.Content {
		if err := c.take(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// keepLastOfEachKey does as Flux's parser, where ours would refuse a repeated key.
func keepLastOfEachKey(mapping *yaml.Node) {
	at := map[string]int{}
	var kept []*yaml.Node
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if earlier, repeated := at[key.Value]; repeated {
			kept[earlier+1] = value
			continue
		}
		at[key.Value] = len(kept)
		kept = append(kept, key, value)
	}
	mapping.Content = kept
}

var mismatch = regexp.MustCompile(`(?s)^(line \d+): cannot unmarshal .* into (\[\]|flux\.text)?`)

// explain keeps the names of Go's types out of an error.
func explain(err error) string {
	if wrong, is := errors.AsType[*yaml.TypeError](err); is {
		if found := mismatch.FindStringSubmatch(wrong.Errors[0]); found != nil {
			expected := map[string]string{"[]": "a list", "flux.text": "a single value", "": "keys with values"}
			return fmt.Sprintf("%s: Flux has %s here", found[1], expected[found[2]])
		}
	}
	words := text(strings.TrimPrefix(err.Error(), "yaml: ")).String()
	if strings.HasSuffix(words, "cannot start any token") {
		words += ", such as a tab, @ or a backtick"
	}
	return words
}
