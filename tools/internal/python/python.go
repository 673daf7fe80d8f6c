// Package python writes sfpugen_ops, a Python package with a function for each kernel.
// The package holds all that it needs, and runs in an untouched ttnn.
package python

import (
	"bytes"
	"embed"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/emit"
)

// Name is the package's name, its folder's, and the C++ namespace that keeps its kernels apart from tt-metal's.
const Name = "sfpugen_ops"

// Module is the file that defines the functions.
const Module = Name + "/__init__.py"

//go:embed files/*.py files/*.h files/*.cpp
var fixed embed.FS

//go:embed files/__init__.py.tmpl
var moduleText string

var module = template.Must(template.New(Module).Funcs(template.FuncMap{"join": strings.Join, "escape": escape}).Parse(moduleText))

// Package returns the package's files, for the kernels of some headers. The sources give their parameters' names.
func Package(headers []emit.File, sources naming.Sources) (files []emit.File, err error) {
	routines, places := map[string][]*compile.Routine{}, map[string][]place{}
	for _, h := range headers {
		text, err := emit.Header(h.Kernels, emit.Options{Namespace: Name})
		if err != nil {
			return nil, err
		}
		files = append(files, emit.File{Path: path.Join(Name, h.Path), Text: text})
		for _, k := range h.Kernels {
			routines[k.Decl.Name] = append(routines[k.Decl.Name], k.Routines...)
			places[k.Decl.Name] = append(places[k.Decl.Name], place{h.Chip.Name, h.Path})
		}
	}

	kernels := slices.Sorted(maps.Keys(routines))
	functions := make([]*function, len(kernels))
	for i, name := range identifiers(kernels, moduleNames) {
		if functions[i], err = functionOf(routines[kernels[i]], sources); err != nil {
			return nil, err
		}
		functions[i].Name, functions[i].Headers = name, places[kernels[i]]
	}
	var text bytes.Buffer
	if err := module.Execute(&text, functions); err != nil {
		return nil, err
	}
	files = append(files, emit.File{Path: Module, Text: text.Bytes()})

	names, _ := fs.Glob(fixed, "files/*") // the pattern is sound
	for _, name := range names {
		text, _ := fixed.ReadFile(name) // it was just listed
		files = append(files, emit.File{Path: path.Join(Name, path.Base(name)), Text: text})
	}
	return files, nil
}

// escape makes text safe inside a docstring. Go's escapes mean the same in Python.
func escape(text string) string {
	quoted := strconv.QuoteToGraphic(strings.ToValidUTF8(text, "?"))
	return quoted[1 : len(quoted)-1]
}

var keywords = strings.Fields(`False None True and as assert async await break class continue def del elif else except
	finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)

// The names that __init__.py itself uses, in the module and in each function.
var (
	moduleNames    = []string{"ttnn", "float", "int", "bool"}
	parameterNames = []string{"memory_config", "output_tensor"}
)

// identifiers turns C++ identifiers into distinct ones of Python. One that is a keyword or is taken gets a trailing
// underscore. A leading one would make it private or special, so that gets a letter in front.
func identifiers(wanted, taken []string) []string {
	names := make([]string, len(wanted))
	for i, name := range wanted {
		if name == "" {
			continue
		}
		if strings.HasPrefix(name, "_") {
			name = "u" + name
		}
		for slices.Contains(keywords, name) || slices.Contains(taken, name) || slices.Contains(names, name) ||
			name != wanted[i] && slices.Contains(wanted, name) {
			name += "_"
		}
		names[i] = name
	}
	return names
}
