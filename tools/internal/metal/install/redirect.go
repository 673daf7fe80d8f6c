package install

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// A redirect is the header that joins a kernel to the compute API. Its function takes() gets what a wrapper
// would pass to the tree's function, and either runs our kernel over the tile or returns false.

func redirectName(kernel string) string { return "sfpugen_" + kernel + ".h" }

var redirectMacro = regexp.MustCompile(`(?m)^#define SFPUGEN_(\w+)_REPLACES_`)

func redirectedKernel(file string, text []byte) (kernel string, is bool) {
	match := redirectMacro.FindSubmatch(text)
	if match == nil || redirectName(string(match[1])) != file {
		return "", false
	}
	return string(match[1]), true
}

func (o *op) macro() string { return "SFPUGEN_" + o.kernel.Decl.Name + "_REPLACES_" + o.theirs.Name }

func (o *op) namespace() string { return "sfpugen_" + o.kernel.Decl.Name }

// The template parameters that takes() has before those of the tree's function.
const (
	syncParam = "WRAPPER_SYNC"
	fp32Param = "WRAPPER_FP32"
)

type lines struct{ bytes.Buffer }

func (w *lines) add(depth int, format string, args ...any) {
	fmt.Fprintf(w, strings.Repeat("    ", depth)+format+"\n", args...)
}

func (o *op) redirect() ([]byte, error) {
	w, k := &lines{}, o.kernel.Decl
	if o.header.placement == beside {
		// The kernel's own names are often the tree's, so it gets a namespace to itself.
		files, err := emit.Headers([]*compile.Kernel{o.kernel})
		if err != nil {
			return nil, err
		}
		w.Write(outerNamespace.ReplaceAll(files[0].Text, []byte("${0}::"+o.namespace())))
	} else {
		licence, _, _ := bytes.Cut(o.header.text, []byte(emit.Marker))
		w.add(0, "%s%s\n\n#pragma once\n\n#include %q", licence, emit.Marker, k.Header.File)
	}
	w.add(0, "")
	if o.header.placement != whole && path.Dir(o.file) == path.Dir(o.header.path) {
		w.add(0, "#include %q", path.Base(o.file))
	}
	w.add(0, "#include \"llk_math_eltwise_%s_sfpu_macros.h\"\n\n#define %s", strings.ToLower(o.sites[0].kind), o.macro())
	w.add(0, "\nnamespace ckernel::sfpu::%s {\n", o.namespace())
	if k.Replaces.NotFP16 {
		w.WriteString(fp16Finder)
	}
	o.writePrepare(w)
	o.writeTakes(w)
	w.add(0, "\n}  // namespace ckernel::sfpu::%s", o.namespace())
	return w.Bytes(), nil
}

// fp16Finder reads the JIT's table of the formats that a program's buffers have in registers.
const fp16Finder = `// Dst holds fp16 when the data has a five-bit exponent.
constexpr bool program_has_fp16() {
#ifdef TRISC_PACK
    for (const auto number : pack_src_format) {
#else
    for (const auto number : unpack_dst_format) {
#endif
        const auto format = static_cast<DataFormat>(number);
        if (format == DataFormat::Float16 || format == DataFormat::Lf8 || format == DataFormat::Bfp8 ||
            format == DataFormat::Bfp4 || format == DataFormat::Bfp2) {
            return true;
        }
    }
    return false;
}

`

var outerNamespace = regexp.MustCompile(`(?m)^(}  // )?namespace ckernel::sfpu\b`)

// writePrepare serves a kernel whose init takes arguments. It follows the tree's init.
func (o *op) writePrepare(w *lines) {
	var params cpp.Params
	for i := range o.kernel.Decl.Signature().InitScalars {
		params = append(params, cpp.Param{Type: "std::uint32_t", Name: fmt.Sprint("param", i)})
	}
	if params == nil {
		return
	}
	setting := func(p dsl.TemplateParam) string {
		return cmp.Or(map[string]string{dsl.Approximation.Name: approximateSetting, dsl.FP32Dst.Name: fp32Setting}[p.Name], p.Argument())
	}
	w.add(0, "inline void prepare(%s) {", params)
	w.add(1, "if constexpr (%s) %s(%s);", cmp.Or(o.inFormat(fp32Setting), "true"), instance(o.kernel.Decl.Init, setting), commas(names(params)))
	w.add(0, "}\n")
}

func (o *op) writeTakes(w *lines) {
	k, tiles := o.kernel.Decl, []string{"dst_index"}
	if count := o.sites[0].tileParams(); count > 0 {
		tiles = names(o.theirs.Params[:count])
	}
	var params cpp.Params
	for _, tile := range tiles {
		params = append(params, cpp.Param{Type: "std::uint32_t", Name: tile})
	}
	params = append(append(params, cpp.Param{Type: "VectorMode", Name: "vector_mode"}), o.theirArgs()...)
	template := append(cpp.Params{{Type: "DstSync", Name: syncParam}, {Type: "bool", Name: fp32Param}}, o.theirs.Template...)
	w.add(0, "// Runs kernel %s in place of %s. It returns false for a call that it leaves to that function.", k.Name, o.theirs.Name)
	w.add(0, "template <%s>\ninline __attribute__((always_inline)) bool takes(%s) {", template, params)

	fp32, rows := fp32Setting, o.templateArg(dsl.Iterations)
	if k.Entry.Takes(dsl.FP32Dst) {
		fp32 = o.templateArg(dsl.FP32Dst)
	}
	constant, variable := o.tests()
	if format := o.inFormat(fp32); format != "" {
		constant = append(constant, format)
	}
	if k.Replaces.NotFP16 {
		constant = append(constant, "("+fp32+" || !program_has_fp16())")
	}
	if !k.Entry.Takes(dsl.Iterations) {
		constant = append(constant, fmt.Sprint(rows, " == ", arch.RowsPerCall))
	}
	depth := 1
	if constant != nil {
		w.add(1, "if constexpr (%s) {", strings.Join(constant, " && "))
		depth++
	}
	if variable != nil {
		w.add(depth, "if (!(%s)) return false;", strings.Join(variable, " && "))
	}
	if setsUp(o.kernel, 0) && k.Signature().InitScalars == 0 {
		o.perFormat(w, depth, fp32, "Whichever init ran, the kernel's constants are set here.", func(dst arch.Format) (statements []string) {
			if setsUp(o.kernel, dst) {
				statements = append(statements, instance(k.Init, func(p dsl.TemplateParam) string { return cmp.Or(o.templateArg(p), p.Argument()) })+"();")
			}
			return statements
		})
	}
	if k.Entry.Takes(dsl.Iterations) {
		w.add(depth, "if (%s == %d && vector_mode == VectorMode::RC) {", rows, arch.RowsPerCall)
		w.add(depth+1, "// The four faces lie end to end, so one call does them all.")
		w.add(depth+1, "%s", o.run(tiles, strconv.Itoa(bench.TileRows), "VectorMode::None"))
		w.add(depth, "} else {")
		w.add(depth+1, "%s", o.run(tiles, rows, "vector_mode"))
		w.add(depth, "}")
	} else {
		w.add(depth, "%s", o.run(tiles, rows, "vector_mode"))
	}
	o.perFormat(w, depth, fp32, "Other kernels borrow the constants of tt-metal's init, so they are put back.", o.putBack)
	w.add(depth, "return true;")
	if constant != nil {
		w.add(1, "}\n    return false;")
	}
	w.add(0, "}")
}

// tests spells the conditions, those on template parameters apart from those on arguments.
func (o *op) tests() (constant, variable []string) {
	for _, c := range o.conditions {
		test := c.name + " == " + strings.Join(c.values, " || "+c.name+" == ")
		if len(c.values) > 1 {
			test = "(" + test + ")"
		}
		if o.theirs.Template.Index(c.name) >= 0 {
			constant = append(constant, test)
		} else {
			variable = append(variable, test)
		}
	}
	return constant, variable
}

// inFormat is the test for a Dst that the kernel exists for, or "" if it exists for all.
func (o *op) inFormat(fp32 string) string {
	if formats := o.kernel.Decl.Signature().Formats(); len(formats) == 1 {
		return formatTest(fp32, formats[0])
	}
	return ""
}

// formatTest is all that tt-metal's code knows of Dst's format: whether it is 32 bits wide.
func formatTest(fp32 string, dst arch.Format) string {
	if dst.Width() == 32 {
		return fp32
	}
	return "!" + fp32
}

func (o *op) perFormat(w *lines, depth int, fp32, comment string, statementsFor func(arch.Format) []string) {
	formats := o.kernel.Decl.Signature().Formats()
	alike := !slices.ContainsFunc(formats, func(dst arch.Format) bool { return !slices.Equal(statementsFor(dst), statementsFor(formats[0])) })
	for _, dst := range formats {
		statements := statementsFor(dst)
		if statements == nil {
			continue
		}
		if comment != "" {
			w.add(depth, "// %s", comment)
			comment = ""
		}
		indent := strings.Repeat("    ", depth)
		if alike {
			w.add(depth, "%s", strings.Join(statements, "\n"+indent))
			return
		}
		w.add(depth, "if constexpr (%s) {\n%s    %s\n%[2]s}", formatTest(fp32, dst), indent, strings.Join(statements, "\n    "+indent))
	}
}

func (o *op) putBack(dst arch.Format) (statements []string) {
	for _, reg := range slices.Sorted(maps.Keys(o.borrowed[dst])) {
		if overwrites(o.kernel, dst).Registers().Has(reg) {
			statements = append(statements, fmt.Sprintf("sfpi::vConstIntPrgm%d = int(%#08xu);", reg-arch.FirstProgrammable, o.borrowed[dst][reg]))
		}
	}
	return statements
}

// run is the statement that calls our entry point through tt-metal's own macro.
func (o *op) run(tiles []string, rows, vectorMode string) string {
	entry, macro := o.kernel.Decl.Entry, "SFPU_"+o.sites[0].kind+"_CALL"
	function := []string{entry.Name}
	if o.header.placement == beside {
		function[0] = o.namespace() + "::" + entry.Name
	}
	var template, scalars []string
	for _, p := range entry.Template {
		if template = append(template, o.templateArg(p)); p.Name == dsl.Iterations.Name {
			template[len(template)-1] = rows
		}
	}
	if template == nil {
		macro += "_NO_TEMPLATE_ARGS"
	} else {
		function = append(function, "("+commas(template)+")")
	}
	for _, scalar := range o.scalars {
		switch {
		case scalar.BF16:
			scalars = append(scalars, "std::uint32_t("+scalar.Name+") << 16")
		case o.theirs.Params[o.theirs.Params.Index(scalar.Name)].Type == "float":
			scalars = append(scalars, "__builtin_bit_cast(std::uint32_t, "+scalar.Name+")")
		default:
			scalars = append(scalars, scalar.Name)
		}
	}
	return fmt.Sprintf("%s(%s);", macro, commas([]string{syncParam, fp32Param}, function, tiles, []string{vectorMode}, scalars))
}

// instance names a symbol with its template arguments.
func instance(symbol dsl.Symbol, argument func(dsl.TemplateParam) string) string {
	var args []string
	for _, p := range symbol.Template {
		args = append(args, argument(p))
	}
	return templated(symbol.Name, args)
}

func templated(name string, args []string) string {
	if args == nil {
		return name
	}
	return name + "<" + commas(args) + ">"
}

func names(params cpp.Params) (all []string) {
	for _, p := range params {
		all = append(all, p.Name)
	}
	return all
}
