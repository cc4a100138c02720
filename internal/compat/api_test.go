package compat

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

var update = flag.Bool("update", false, "add new names to api.txt")

func TestExportedAPI(t *testing.T) {
	text, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	current := exported(t)
	for _, line := range without(promised, current) {
		t.Errorf("promised, and now gone or changed: %s", line)
	}
	added := without(current, promised)
	if *update {
		lines := slices.Sorted(slices.Values(append(promised, added...)))
		if err := os.WriteFile("api.txt", []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range added {
		t.Errorf("not in api.txt; unexport it, or promise it with -update: %s", line)
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

// exported describes each name of each importable package on a line.
func exported(t *testing.T) (lines []string) {
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"internal", "testdata", "cmd", ".git"}, entry.Name()):
			return fs.SkipDir
		case filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, 0)
		if err != nil {
			return err
		}
		ast.FileExports(file)
		for _, declaration := range file.Decls {
			for _, line := range describe(declaration) {
				lines = append(lines, filepath.Dir(name)+": "+line)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func describe(declaration ast.Decl) (lines []string) {
	switch declaration := declaration.(type) {
	case *ast.FuncDecl:
		name := declaration.Name.Name
		if declaration.Recv != nil {
			receiver := typeName(declaration.Recv.List[0].Type)
			if !token.IsExported(strings.TrimPrefix(receiver, "*")) {
				return nil
			}
			name = "(" + receiver + ") " + name
		}
		return []string{"func " + name + strings.TrimPrefix(typeName(declaration.Type), "func")}
	case *ast.GenDecl:
		for _, spec := range declaration.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				lines = append(lines, describeType(spec)...)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					lines = append(lines, declaration.Tok.String()+" "+name.Name)
				}
			}
		}
	}
	return lines
}

// describeType gives each field a line of its own, so that adding one breaks nothing.
func describeType(spec *ast.TypeSpec) []string {
	structure, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return []string{"type " + spec.Name.Name + " " + typeName(spec.Type)}
	}
	prefix := "type " + spec.Name.Name + " struct"
	lines := []string{prefix}
	for _, field := range structure.Fields.List {
		kind := typeName(field.Type)
		if field.Tag != nil {
			kind += " " + field.Tag.Value
		}
		if len(field.Names) == 0 {
			lines = append(lines, prefix+", embedded "+kind)
		}
		for _, name := range field.Names {
			lines = append(lines, prefix+", "+name.Name+" "+kind)
		}
	}
	return lines
}

// typeName leaves out the names of parameters, which are no part of a promise.
func typeName(expr ast.Expr) string {
	for node := range ast.Preorder(expr) {
		if function, ok := node.(*ast.FuncType); ok {
			dropNames(function.Params)
			dropNames(function.Results)
		}
	}
	return types.ExprString(expr)
}

func dropNames(fields *ast.FieldList) {
	if fields == nil {
		return
	}
	var unnamed []*ast.Field
	for _, field := range fields.List {
		unnamed = append(unnamed, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(len(field.Names), 1))...)
	}
	fields.List = unnamed
}
