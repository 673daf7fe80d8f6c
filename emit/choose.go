package emit

import (
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
)

// settings gives the template arguments for which a routine runs.
func settings(r *compile.Routine) ir.Variant {
	format := ir.Variant("").With(dsl.FP32Dst.Name, r.Program.Dst.Width() == 32)
	return format + "," + r.Program.Variant
}

// choose writes the routines' code, under as few tests of template parameters as tell
// the different ones apart. It reports whether it tested the format.
func choose(w *writer, routines []*compile.Routine, write func(*writer, *compile.Routine)) (byFormat bool) {
	text := func(r *compile.Routine) string {
		var alone writer
		write(&alone, r)
		return alone.String()
	}
	first := text(routines[0])
	if !slices.ContainsFunc(routines[1:], func(r *compile.Routine) bool { return text(r) != first }) {
		write(w, routines[0])
		return false
	}
	for _, param := range settings(routines[0]).Params() {
		where := func(value bool) []*compile.Routine {
			setting := ir.Variant("").With(param, value)
			return slices.DeleteFunc(slices.Clone(routines), func(r *compile.Routine) bool { return !settings(r).Agrees(setting) })
		}
		yes, no := where(true), where(false)
		sameText := func(a, b *compile.Routine) bool { return text(a) == text(b) }
		if len(yes) == len(routines) || len(no) == len(routines) || slices.EqualFunc(yes, no, sameText) {
			continue
		}
		test, hasCode := param, func(r *compile.Routine) bool { return text(r) != "" }
		if !slices.ContainsFunc(yes, hasCode) {
			test, yes, no = "!"+param, no, yes
		}
		w.open("if constexpr (%s)", test)
		byFormat = choose(w, yes, write)
		if slices.ContainsFunc(no, hasCode) {
			w.otherwise()
			byFormat = choose(w, no, write) || byFormat
		}
		w.close()
		return byFormat || param == dsl.FP32Dst.Name
	}
	last := routines[len(routines)-1]
	w.fail(ir.Errorf(last.Kernel.Pos, "%s: C++ has no template parameter that tells it from %s", last.ID(), routines[0].Program.Dst))
	return false
}
