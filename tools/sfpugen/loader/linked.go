// Package loader runs the command on kernels that it was not built with.
//
// A kernel is Go code, so [Build] finds the variables that hold kernels and
// builds a temporary program: the same command, with those variables linked in.
// That program sees them as a [Linked].
package loader

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
)

// Linked is what the temporary program knows of the user's packages.
type Linked struct {
	Variables []Variable
	// Files lists, by import path, the files of every package that builds on the DSL.
	Files map[string][]string
}

// A Variable is an exported variable that may hold kernels.
type Variable struct {
	Package, Name string
	File          string
	Line          int
	Value         any
}

func (v Variable) errorf(format string, args ...any) error {
	return ir.Errorf(ir.Pos{File: filepath.ToSlash(v.File), Line: v.Line}, format, args...)
}

// Held is what the variables hold.
type Held struct {
	Kernels  []*dsl.Kernel // each once
	Packages []string      // the import paths of the packages that export them
	Notes    []error       // on those that were left out
}

// Held looks for kernels in the variables, however deep they lie.
func (l *Linked) Held() (h Held, err error) {
	var copies []*dsl.Kernel
	undefined := func(k *dsl.Kernel) bool { return k == nil || k.Pos == ir.Pos{} }
	for _, v := range l.Variables {
		w := kernelsIn(v.Value)
		if list, _ := v.Value.([]*dsl.Kernel); v.Value == (*dsl.Kernel)(nil) || slices.Contains(list, nil) || slices.ContainsFunc(w.pointers, undefined) {
			err = errors.Join(err, v.errorf("%s does not hold a defined kernel: set it to dsl.Define(dsl.Kernel{...})", v.Name))
		}
		// A bare Kernel may be only a pattern for others.
		if slices.ContainsFunc(w.copies, undefined) {
			h.Notes = append(h.Notes, v.errorf("%s is left out, as it is a bare dsl.Kernel: wrap it in dsl.Define", v.Name))
		}
		w.copies = slices.DeleteFunc(w.copies, undefined)
		for _, k := range w.pointers {
			if !slices.Contains(h.Kernels, k) {
				h.Kernels = append(h.Kernels, k)
			}
		}
		if copies = append(copies, w.copies...); len(w.pointers)+len(w.copies) > 0 {
			h.Packages = append(h.Packages, v.Package)
		}
	}
	for _, k := range copies {
		// A Kernel holds functions, so == cannot tell a mere copy.
		if !slices.ContainsFunc(h.Kernels, func(other *dsl.Kernel) bool { return fmt.Sprint(*other) == fmt.Sprint(*k) }) {
			h.Kernels = append(h.Kernels, k)
		}
	}
	if err == nil && h.Kernels == nil {
		err = errors.Join(append(h.Notes, noKernels(l.Variables[0].Package))...)
	}
	slices.Sort(h.Packages)
	h.Packages = slices.Compact(h.Packages)
	return h, err
}

// Sources reads the source of the kernels, for their names and comments.
func (l *Linked) Sources() (naming.Sources, error) {
	sources := naming.Sources{}
	for importPath, files := range l.Files {
		if err := sources.AddFiles(importPath, files...); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// Locate returns where a file is on disk, given the path that the runtime reports, which -trimpath changes.
func (l *Linked) Locate(reported string) string {
	importPath, name := path.Split(naming.Key(reported))
	for _, file := range l.Files[strings.TrimSuffix(importPath, "/")] {
		if filepath.Base(file) == name {
			return file
		}
	}
	return filepath.FromSlash(reported)
}

// The first argument of the temporary program says how it was started.
const (
	copyMode     = "-copy-self" // by go run, to leave a copy of itself at the path that follows
	directMode   = "-direct"
	divertedMode = "-diverted" // with the real standard error as descriptor 3
)

// maxStack makes endless recursion in a kernel's Go code fail at once.
const maxStack = 64 << 20

// Start is the first call of the temporary program. It takes its own argument off os.Args.
func Start() {
	debug.SetMaxStack(maxStack)
	switch os.Args[1] {
	case copyMode:
		if err := copySelf(os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	case divertedMode:
		crashLog, os.Stderr = os.Stderr, os.NewFile(3, "stderr")
	}
	go stopWithParent()
	os.Args = slices.Delete(os.Args, 1, 2)
}

// crashLog keeps the collector from closing descriptor 2, where the runtime reports a crash.
var crashLog *os.File //nolint:unused // it is only held

func copySelf(destination string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if os.Link(self, destination) == nil {
		return nil
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return os.WriteFile(destination, program, 0o700)
}
