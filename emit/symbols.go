package emit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// The C++ names of a call's arguments.
var (
	tileParams   = [...]string{"dst_index_in0", "dst_index_in1", "dst_index_in2", asm.OutputTile: "dst_index_out"}
	vectorParams = [...]string{"in0", "in1", "in2"}
)

// scalarParams names a kernel's run-time scalars from one index up to another.
func scalarParams(from, to int) (names []string) {
	for i := from; i < to; i++ {
		names = append(names, scalarParam(i))
	}
	return names
}

func scalarParam(index int) string { return strings.TrimSuffix(fmt.Sprint("param", index), "0") }

// A declarer declares parameters, and marks those that some routine's code ignores, which tt-llk's build makes an error.
type declarer []string

func declarerFor(routines []*compile.Routine, write func(*writer, *compile.Routine)) (code declarer) {
	for _, r := range routines {
		var alone writer
		write(&alone, r)
		code = append(code, comments.ReplaceAllString(alone.String(), ""))
	}
	return code
}

var comments = regexp.MustCompile(`//.*`)

func (code declarer) declare(ofType string, names []string) (params []string) {
	for _, name := range names {
		param, use := ofType+" "+name, regexp.MustCompile(`\b`+name+`\b`)
		if slices.ContainsFunc(code, func(text string) bool { return !use.MatchString(text) }) {
			param = "[[maybe_unused]] " + param
		}
		params = append(params, param)
	}
	return params
}

// define writes a function that returns nothing.
func define(w *writer, inline string, symbol dsl.Symbol, params []string, body func()) {
	w.line("")
	if symbol.Optional {
		w.line("#ifndef %s%s", OmitPrefix, symbol.Name)
	}
	template(w, symbol.Template)
	w.open("%s void %s(%s)", inline, symbol.Name, strings.Join(params, ", "))
	for _, p := range symbol.Template {
		if p.Value != "" {
			w.line(`static_assert(%s == %s, "%s is written for no other %[1]s");`, p.Name, p.Value, symbol.Name)
		}
	}
	body()
	w.close()
	if symbol.Optional {
		w.line("#endif")
	}
}

func template(w *writer, params []dsl.TemplateParam) {
	spelled := make([]string, len(params))
	for i, p := range params {
		if spelled[i] = p.Type + " " + p.Name; p.Default != "" {
			spelled[i] += " = " + p.Default
		}
	}
	if len(params) > 0 {
		w.line("template <%s>", strings.Join(spelled, ", "))
	}
}

func routinesOf(k *compile.Kernel, symbol *dsl.Function) []*compile.Routine {
	return slices.DeleteFunc(slices.Clone(k.Routines), func(r *compile.Routine) bool { return r.Symbol != symbol })
}

func initFunction(w *writer, d dialect, k *compile.Kernel) {
	entries, s := routinesOf(k, nil), k.Decl.Signature()
	params := declarerFor(entries, d.program).declare("const uint32_t", scalarParams(s.CallScalars(), len(s.Scalars)))
	define(w, "inline", k.Decl.Init, params, func() {
		w.line("math::reset_counters(p_setrwc::SET_ABD_F);")
		choose(w, entries, d.program)
	})
}

// entryPoint reports whether the function has to find the Dst format for itself.
func entryPoint(w *writer, d dialect, k *compile.Kernel, o Options) (findsFormat bool) {
	entries, s, entry := routinesOf(k, nil), k.Decl.Signature(), k.Decl.Entry
	var params []string
	if !s.InPlace() {
		params = append(slices.Clone(tileParams[:len(s.Operands)]), tileParams[asm.OutputTile])
	}
	// Inlined, a call with a constant scalar keeps just one body. The compiler would not inline so much by itself.
	inline, branched := "inline", slices.ContainsFunc(entries, func(r *compile.Routine) bool { return len(r.Bodies) > 1 })
	if branched {
		inline = "sfpi_inline"
	}
	write := func(w *writer, r *compile.Routine) { branches(w, d, r) }
	findsFormat = !entry.Takes(dsl.FP32Dst) && (k.Decl.Dst != 0 || choose(&writer{}, entries, write))
	params = declarerFor(entries, write).declare("const uint32_t", append(params, scalarParams(0, s.CallScalars())...))
	define(w, inline, entry, params, func() {
		if branched {
			w.comment("Asking makes the compiler inline our caller too where a scalar is constant, and so keep just one body.")
			for _, scalar := range scalarParams(0, s.CallScalars()) {
				w.line(`if (__builtin_constant_p(%s)) { asm volatile(""); }`, scalar)
			}
		}
		if !entry.Takes(dsl.Iterations) {
			w.line("constexpr int %s = %d;", dsl.Iterations.Name, arch.RowsPerCall)
		}
		if findsFormat && o.Namespace != "" {
			w.line("constexpr bool %s = ::sfpugen_1::accumulates_in_32_bits;", dsl.FP32Dst.Name)
		} else if findsFormat {
			w.line("constexpr bool %s = ::sfpugen_1::dst_is_32_bit<DST_ACCUM_MODE>();", dsl.FP32Dst.Name)
		}
		if formats := s.Formats(); len(formats) == 1 && (entry.Takes(dsl.FP32Dst) || findsFormat) {
			requireFormat(w, entry.Name, formats[0])
		}
		choose(w, entries, write)
	})
	return findsFormat
}

func requireFormat(w *writer, symbol string, dst arch.Format) {
	w.line(`static_assert(%s == %t, "%s needs a %d-bit Dst");`, dsl.FP32Dst.Name, dst.Width() == 32, symbol, dst.Width())
}

func vectorFunction(w *writer, d dialect, k *compile.Kernel, f *dsl.Function) {
	routines, s := routinesOf(k, f), k.Decl.Signature()
	vectors, scalars := vectorParams[:len(s.Operands)], scalarParams(0, s.CallScalars())
	write := func(w *writer, r *compile.Routine) { branches(w, d, r) }
	code := declarerFor(routines, write)
	params := slices.Concat(code.declare("sfpi::vFloat", vectors), code.declare("const uint32_t", scalars))
	var templateParams []dsl.TemplateParam
	callee := f.Name
	if f.Dst == 0 {
		templateParams, callee = []dsl.TemplateParam{dsl.FP32Dst}, callee+"<"+dsl.FP32Dst.Name+">"
	}
	open := func(doc string) {
		w.line("")
		w.comment(doc)
		template(w, templateParams)
		w.open("sfpi_inline sfpi::vFloat %s(%s)", f.Name, strings.Join(params, ", "))
	}
	open(functionDoc(k, routines))
	if only := k.Decl.Dst; only != 0 && f.Dst == 0 {
		requireFormat(w, f.Name, only)
	}
	choose(w, routines, write)
	w.close()
	if f.IgnoredArgs == 0 {
		return
	}
	for i := range f.IgnoredArgs {
		unused := dsl.TemplateParam{Type: "typename", Name: fmt.Sprint("Unused", i)}
		templateParams, params = append(templateParams, unused), append(params, "const "+unused.Name+"&")
	}
	open("For callers that pass another implementation's coefficients, which this one does not need.")
	w.line("return %s(%s);", callee, strings.Join(slices.Concat(vectors, scalars), ", "))
	w.close()
}

func functionDoc(k *compile.Kernel, routines []*compile.Routine) string {
	room, needs := arch.Registers, "Needs no init."
	for _, r := range routines {
		for _, body := range r.Bodies {
			room = min(room, arch.Registers-r.Registers(body))
		}
		if len(r.Programmable) > 0 {
			needs = "Needs " + k.Decl.Init.Name + "."
		}
	}
	return fmt.Sprintf("Gives the same bits as %s. %s\nKeeps its arguments and the caller's v_if mask, and leaves room for %d other live values.",
		k.Decl.Entry.Name, needs, room)
}
