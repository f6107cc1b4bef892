package scope

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/vrebalance/vrb/lang/internal/schema"
)

// repeated is a top-level block that may have for_each.
type repeated struct {
	block   *schema.Block
	forEach hcl.Expression       // nil for a single block
	each    map[string]cty.Value // by key
	known   bool                 // false if a mistake hides the keys
}

// Instances gives the instances of the top-level blocks of a type, labelled
// "gw" or "gw[a]", and whether those are all. A block whose for_each is wrong
// gives one stand-in, so that its other mistakes are found too.
func (s *Scope) Instances(root *schema.Block, blockType string) (instances []*schema.Block, complete bool) {
	t, referable := s.tables[blockType]
	if !referable {
		t = blocks(root, blockType)
	}
	complete = t.complete
	for _, name := range slices.Sorted(maps.Keys(t.symbols)) {
		s.resolve(t.symbols[name])
		r := t.symbols[name].repeated
		instances = append(instances, r.instances(s.Context)...)
		complete = complete && r.known
	}
	slices.SortFunc(instances, schema.ByLabel)
	return instances, complete
}

// Unnamed is [Scope.Instances] for a type of block that has no label.
func (s *Scope) Unnamed(root *schema.Block, blockType string) (instances []*schema.Block, complete bool) {
	complete = root.Sure(blockType)
	for _, block := range root.All(blockType) {
		r := newRepeated(block)
		r.expand(s.Context)
		instances = append(instances, slices.SortedFunc(slices.Values(r.instances(s.Context)), schema.ByLabel)...)
		complete = complete && r.known
	}
	return instances, complete
}

func newRepeated(b *schema.Block) *repeated {
	// Any error here comes up again when the rest of the body is decoded.
	content, rest, _ := b.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "for_each"}}})
	b.Body = rest
	if attr := content.Attributes["for_each"]; attr != nil {
		return &repeated{block: b, forEach: attr.Expr}
	}
	return &repeated{block: b, known: true}
}

func (r *repeated) expand(ctx *hcl.EvalContext) {
	if r.forEach == nil {
		return
	}
	each, err := keyed(evaluate(r.block.Log, r.forEach, ctx))
	if err != nil && !errors.Is(err, schema.ErrInDoubt) {
		r.block.Log.Errorf(r.forEach.Range(), "Invalid for_each", "Cannot use this value: %v.", err)
	}
	if r.block.Log.Budget.CountBlocks(r.forEach.Range(), r.block.Type, len(each)-1) { // the block itself is counted already
		r.each, r.known = each, err == nil
	}
}

var (
	errNotKeyed      = errors.New(`expected a map, or a set of strings such as ["a", "b"]`)
	errSensitiveKeys = errors.New("it is sensitive, and its keys would show in plans. If they are no secret, wrap it in nonsensitive()")
)

func keyed(collection cty.Value) (map[string]cty.Value, error) {
	t := collection.Type()
	switch {
	case !collection.IsKnown():
		return nil, schema.ErrInDoubt
	case collection.IsMarked():
		return nil, errSensitiveKeys
	case collection.IsNull() || !collection.CanIterateElements():
		return nil, errNotKeyed
	}
	each := map[string]cty.Value{}
	for key, value := range collection.Elements() {
		if schema.IsSequence(t) {
			key = value
		}
		name, err := instanceKey(key)
		if err != nil {
			return nil, err
		}
		if _, taken := each[name]; taken {
			return nil, errors.New("it holds a key twice. Remove one, or wrap the list in toset()")
		}
		each[name] = value
	}
	return each, nil
}

func instanceKey(key cty.Value) (string, error) {
	switch {
	case !key.IsKnown():
		return "", schema.ErrInDoubt
	case key.IsMarked():
		return "", errSensitiveKeys
	case key.IsNull() || key.Type() != cty.String:
		return "", errNotKeyed
	case key.AsString() == "" || strings.ContainsFunc(key.AsString(), unicode.IsControl):
		return "", errors.New("a key becomes part of a name, so it cannot be empty or hold a control character")
	}
	return key.AsString(), nil
}

func (r *repeated) instanceName(key string) string { return r.block.Label + "[" + key + "]" }

// references gives the value of node.gw: a reference, or one for each key.
func (r *repeated) references() cty.Value {
	if r.forEach == nil {
		return Reference{r.block.Type, r.block.Label}.Value()
	}
	members := make(map[string]cty.Value, len(r.each))
	for key := range r.each {
		members[key] = Reference{r.block.Type, r.instanceName(key)}.Value()
	}
	return Namespace(members, r.known)
}

func (r *repeated) instances(ctx *hcl.EvalContext) []*schema.Block {
	instance := func(name string, each cty.Value) *schema.Block {
		return r.block.Instance(name, With(ctx, map[string]cty.Value{"each": each}))
	}
	switch {
	case r.forEach == nil:
		return []*schema.Block{r.block.Instance(r.block.Label, ctx)}
	case !r.known:
		return []*schema.Block{instance(r.block.Label, cty.DynamicVal)}
	}
	var instances []*schema.Block
	for key, value := range r.each {
		each := cty.ObjectVal(map[string]cty.Value{"key": cty.StringVal(key), "value": value})
		instances = append(instances, instance(r.instanceName(key), each))
	}
	return instances
}
