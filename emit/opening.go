package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/compile"
)

// opening writes what a reviewer reads first: the licence, how to regenerate the file, and each kernel's bounds and method.
func opening(w *writer, kernels []*compile.Kernel, o Options) {
	decl := kernels[0].Decl.Header
	w.line("// SPDX-FileCopyrightText: %s\n//", harmless(decl.Copyright))
	w.line("// SPDX-License-Identifier: %s\n\n%s\n// clang-format off", harmless(decl.License), Marker)
	w.comment("To regenerate it: " + harmless(cmp.Or(o.Command, "sfpugen gen")))
	var told []string
	for _, k := range kernels {
		w.line("//")
		w.comment(strings.TrimSuffix(k.Decl.Entry.Name+": "+k.Decl.Doc, ": "))
		for _, bound := range k.Decl.Contract.Accuracy {
			scope := strings.TrimSpace(fmt.Sprint(bound.Dst, " Dst ", bound.When))
			w.comment(fmt.Sprintf("Bound, for %s and %v: %s.", scope, bound.Domain(), bound.Promise()))
		}
		for _, r := range k.Routines {
			for _, doc := range r.Program.Method {
				if !slices.Contains(told, doc) {
					told = append(told, doc)
					w.line("//")
					w.verbatim(doc)
				}
			}
		}
	}
	w.line("")
}

// verbatim writes a Go doc comment, and keeps the spacing of its formulas and tables wherever a line fits.
func (w *writer) verbatim(doc string) {
	for line := range strings.Lines(strings.ReplaceAll(doc, "\t", "    ")) {
		if text := harmless("// " + line); len(text) <= width {
			w.line("%s", text)
		} else {
			w.comment(line)
		}
	}
}
