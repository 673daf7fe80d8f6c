package loader

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
)

func kernel(name string) *dsl.Kernel { return dsl.Define(dsl.Kernel{Name: name, Body: dsl.Abs}) }

type ring struct {
	next   *ring
	kernel *dsl.Kernel
	spare  *dsl.Kernel
}

func TestHeld(t *testing.T) {
	type set []*dsl.Kernel
	shared := kernel("shared")
	cycle := &ring{kernel: kernel("field"), spare: nil}
	cycle.next = cycle
	var linked Linked
	for _, value := range []any{
		shared, []*dsl.Kernel{shared}, *shared, [...]*dsl.Kernel{kernel("array")}, set{kernel("named")}, []dsl.Kernel{*kernel("value")},
		map[string][]any{"": {kernel("nested"), 7, nil}}, map[*dsl.Kernel]bool{kernel("key"): true}, cycle, dsl.Kernel{Name: "pattern"},
	} {
		linked.Variables = append(linked.Variables, Variable{Package: "k", Name: "V", Value: value})
	}
	linked.Variables = append(linked.Variables, Variable{Package: "errors", Value: errors.ErrUnsupported})
	held, err := linked.Held()
	var names []string
	for _, k := range held.Kernels {
		names = append(names, k.Name)
	}
	if diff := cmp.Diff([]string{"array", "field", "key", "named", "nested", "shared", "value"}, slices.Sorted(slices.Values(names))); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if !slices.Equal(held.Packages, []string{"k"}) || len(held.Notes) != 1 || !strings.Contains(held.Notes[0].Error(), "bare dsl.Kernel") {
		t.Errorf("packages %v, notes %v", held.Packages, held.Notes)
	}
}

func TestHeldRefuses(t *testing.T) {
	for _, c := range []struct {
		value any
		want  string
	}{
		{(*dsl.Kernel)(nil), "V does not hold a defined kernel"},
		{[]*dsl.Kernel{kernel("a"), nil}, "V does not hold a defined kernel"},
		{map[int]*dsl.Kernel{1: {}}, "V does not hold a defined kernel"},
		{[]*dsl.Kernel{}, "k exports no kernel"},
	} {
		linked := Linked{Variables: []Variable{{Package: "k", Name: "V", Value: c.value}}}
		if _, err := linked.Held(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%#v: got %v, want %q", c.value, err, c.want)
		}
	}
}

func TestTypesThatHoldOrYieldKernels(t *testing.T) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", `package dsl
		type Kernel struct{}
		type node struct { next *node; k []Kernel }
		type loop []loop
		var holdsArray [2]*Kernel
		var holdsKey map[*Kernel]int
		var holdsField node
		var neither loop
		var neitherFactory func(string) *Kernel
		var yieldsLazily func() *Kernel
		var yieldsInTurn func(func(*Kernel) bool)`, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check(ir.DSLPackage, files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range pkg.Scope().Names() {
		v, ok := pkg.Scope().Lookup(name).(*types.Var)
		if ok && (holds(v.Type(), true) != strings.HasPrefix(name, "holds") || yields(v.Type()) != strings.HasPrefix(name, "yields")) {
			t.Errorf("%v is misjudged", v)
		}
	}
}

func TestUsualMisnamingsAreMended(t *testing.T) {
	got, err := asPatterns("..", []string{"cli", "cli/...", "loader/find.go", "example.com/k"})
	if diff := cmp.Diff([]string{"./cli", "./cli/...", "./loader", "example.com/k"}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if _, err := asPatterns(".", []string{"-toolexec=x"}); !errors.Is(err, ErrPattern) {
		t.Errorf("a flag as a package: got %v", err)
	}
}

func TestCrashIsPlacedInTheAuthorsFile(t *testing.T) {
	onDisk := filepath.FromSlash("/home/k/k.go")
	linked := Linked{Files: map[string][]string{"example.com/k": {onDisk}}}
	err := linked.crash("panic: oops\n\ngoroutine 1:\nf()\n\truntime/panic.go:9 +0x1\ng()\n\texample.com/k/k.go:7 +0x2\n")
	if at, ok := errors.AsType[*ir.Error](err); !ok || at.Pos != (ir.Pos{File: "/home/k/k.go", Line: 7}) || !strings.Contains(err.Error(), "oops") {
		t.Errorf("got %v", err)
	}
	if err := linked.crash("an ordinary failure\n"); err != nil {
		t.Errorf("got %v", err)
	}
}
