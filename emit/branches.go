package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// branches writes each body behind its guards.
func branches(w *writer, d dialect, r *compile.Routine) {
	for _, body := range r.Bodies {
		scalars := newScalarNames(body)
		guarded := len(body.IR.Guards) > 0
		if guarded {
			w.open("if (%s)", scalars.guards())
		}
		w.comment(summary(r, body))
		scalars.declare(w, nil)
		d.body(w, r, body, scalars)
		if guarded {
			if !r.Function {
				w.line("return;")
			}
			w.close()
		}
	}
}

// summary names files and functions but no line numbers, which an edit to another kernel would shift.
func summary(r *compile.Routine, body *asm.Body) string {
	var files []string
	functions := map[string][]string{}
	for _, v := range body.IR.Values {
		frame := ir.Author(v.Stack)
		if frame.Function == "" {
			continue
		}
		file, _, _ := strings.Cut(frame.String(), ":")
		if functions[file] == nil {
			files = append(files, file)
		}
		if name := frame.Name(); !slices.Contains(functions[file], name) {
			functions[file] = append(functions[file], name)
		}
	}
	text := fmt.Sprintf("%.4g modelled cycles per row, %d registers.", r.Cost(body).Cycles, r.Registers(body))
	if body.IR.Label != "" {
		text = harmless(body.IR.Label) + ": " + text
	}
	for _, file := range files {
		text += fmt.Sprintf("\nFrom %s: %s.", file, strings.Join(functions[file], ", "))
	}
	return text
}
