package promises

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/vrebalance/vrb/"

func TestExportedGoNames(t *testing.T) {
	var facts []string
	for _, pkg := range publicPackages(t) {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, fact := range describe(object) {
					facts = append(facts, strings.TrimPrefix(pkg.Path(), module)+": "+fact)
				}
			}
		}
	}
	keep(t, "api.txt", facts)
}

// publicPackages reads the compiler's export data, which a build has cached.
func publicPackages(t *testing.T) (packages []*types.Package) {
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{if ne .Name `main`}}{{.ImportPath}} {{.Export}}{{end}}", module+"...")
	list.Stderr = t.Output()
	for line := range strings.Lines(string(must(list.Output()))) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if file == "" || slices.Contains(strings.Split(path, "/"), "internal") {
			continue
		}
		open := func(string) (io.ReadCloser, error) { return os.Open(file) }
		packages = append(packages, must(importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path)))
	}
	return packages
}

func describe(object types.Object) []string {
	w := writer{object.Pkg()}
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", object.Name(), w.typ(object.Type()), object.Val())}
	case *types.Func:
		return []string{"func " + object.Name() + w.signature(object.Signature())}
	case *types.TypeName:
		return w.declaration(object)
	default:
		return []string{fmt.Sprintf("var %s %s", object.Name(), w.typ(object.Type()))}
	}
}

// writer writes types as they are seen from one package.
type writer struct{ home *types.Package }

func (w writer) typ(t types.Type) string {
	if signature, isFunc := t.(*types.Signature); isFunc {
		return "func" + w.signature(signature)
	}
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == w.home {
			return ""
		}
		return pkg.Name()
	})
}

// signature leaves out the names of parameters, which callers cannot depend on.
func (w writer) signature(s *types.Signature) string {
	tuple := func(variables *types.Tuple) string {
		var list []string
		for v := range variables.Variables() {
			list = append(list, w.typ(v.Type()))
		}
		return strings.Join(list, ", ")
	}
	var generic string
	for parameter := range s.TypeParams().TypeParams() {
		generic += fmt.Sprintf("[%s %s]", parameter, w.typ(parameter.Constraint()))
	}
	parameters := tuple(s.Params())
	if s.Variadic() {
		parameters = lastSlice.ReplaceAllString(parameters, "$1...")
	}
	return strings.TrimSuffix(fmt.Sprintf("%s(%s) (%s)", generic, parameters, tuple(s.Results())), " ()")
}

var lastSlice = regexp.MustCompile(`^(.*, |)\[\]`)

func (w writer) declaration(object *types.TypeName) []string {
	name := object.Name()
	if object.IsAlias() {
		return []string{fmt.Sprintf("type %s = %s", name, w.typ(types.Unalias(object.Type())))}
	}
	var facts []string
	switch underlying := object.Type().Underlying().(type) {
	case *types.Interface:
		// One line, since a method more breaks whoever implements it.
		var methods []string
		for method := range underlying.Methods() {
			methods = append(methods, method.Name()+w.signature(method.Signature()))
		}
		return []string{fmt.Sprintf("type %s interface { %s }", name, strings.Join(methods, "; "))}
	case *types.Struct:
		facts = append(facts, fmt.Sprintf("type %s struct", name))
		for i := range underlying.NumFields() {
			if field := underlying.Field(i); field.Exported() {
				facts = append(facts, strings.TrimSpace(fmt.Sprintf("field %s.%s %s %s", name, field.Name(), w.typ(field.Type()), underlying.Tag(i))))
			}
		}
	default:
		facts = append(facts, fmt.Sprintf("type %s %s", name, w.typ(underlying)))
	}
	onValue := types.NewMethodSet(object.Type())
	for selection := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		method, receiver := selection.Obj().(*types.Func), name
		if onValue.Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*" + name
		}
		if method.Exported() {
			facts = append(facts, fmt.Sprintf("method (%s) %s%s", receiver, method.Name(), w.signature(method.Signature())))
		}
	}
	return facts
}
