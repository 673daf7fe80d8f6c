package install

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

const headerPrefix = "sfpugen_"

// namespace keeps our symbols apart from tt-metal's, whose names they often have.
func (o *op) namespace() string { return headerPrefix + o.decl.Name }

func (o *op) headerPath() string {
	return path.Join(metal.KernelFolder(o.chip.Name), o.namespace()+".h")
}

const (
	afterInit = `// Runs some code as the scope ends, so that a statement at the top of an init can have the last word.
template <typename Code>
struct AfterInit {
    explicit AfterInit(Code code) : run(code) {}
    ~AfterInit() { run(); }
    Code run;
};
`
	inputFinder = "#ifdef " + inputSetting + "\nconstexpr bool inp_float32 = true;\n#else\nconstexpr bool inp_float32 = false;\n#endif\n"
)

// header is the kernel, and then what it rests on: if a pull changes that, install -check shows it.
func (o *op) header(command string) (string, error) {
	statements := strings.Join(slices.Concat(o.callStatement(), o.initStatement()), "")
	text, err := emit.Header([]*compile.Kernel{o.kernel}, emit.Options{Namespace: o.namespace(), Command: command, AsksBF16: strings.Contains(statements, "::sfpugen_1::")})
	var helpers string
	if o.initStatement() != nil {
		helpers += afterInit
	}
	if o.asks(inputSetting) {
		helpers += inputFinder
	}
	if helpers != "" {
		text = fmt.Appendf(text, "\n// clang-format off\nnamespace ckernel::sfpu::%s {\n%s}\n// clang-format on\n", o.namespace(), helpers)
	}
	text = fmt.Appendf(text, "\n// It takes calls of %s, in %s, and knows these parameters:\n", o.theirs.Name, path.Base(o.file))
	for _, p := range slices.Concat(o.theirs.Template, o.theirs.Params) {
		text = fmt.Appendf(text, "// - %s\n", cpp.Params{p})
	}
	for _, forgone := range o.placed.Forgone {
		text = fmt.Appendf(text, "// In %s it leaves %s to %s.\n", forgone.Dst, forgone.Registers, path.Base(forgone.Borrower))
	}
	return seal(string(text), o.decl.Name), err
}

var (
	firstNamespace = regexp.MustCompile(`(?m)^[ \t]*namespace\b`)
	restOfLine     = regexp.MustCompile(`^[ \t]*(//.*)?\r?\n`)
)

// blocks gives the lines for the file that defines their function, whose own text this is.
func (o *op) blocks(text string) (blocks []block) {
	add := func(offset int, indent string, lines []string) {
		if len(familiesIn(o.file)) == 0 {
			lines = slices.Concat([]string{"#ifdef " + chipMacro(o.chip.Name)}, lines, []string{"#endif"})
		}
		blocks = append(blocks, newBlock(o.decl.Name, o.chip.Name, text, offset, indent, lines...))
	}
	top := func(f *cpp.Function) int {
		after := f.Body[0].Offset + 1
		return after + len(restOfLine.FindString(text[after:]))
	}
	start := strings.LastIndex(text[:o.source.Tokens[0].Offset], "\n") + 1
	if found := firstNamespace.FindStringIndex(text); found != nil {
		start = found[0]
	}
	add(start, "", []string{fmt.Sprintf("#include %q", path.Base(o.headerPath()))})
	add(top(o.theirs), "    ", o.callStatement())
	if statement := o.initStatement(); statement != nil {
		add(top(o.init), "    ", statement)
	}
	return blocks
}

// callStatement hands the calls that are ours to the kernel. The others fall through to tt-metal's code.
func (o *op) callStatement() []string {
	var args []string
	for _, tile := range o.theirs.Params[:o.tileParams()] {
		args = append(args, tile.Name)
	}
	for _, scalar := range o.scalars {
		args = append(args, asBits(o.theirs.Params[o.theirs.Params.Index(scalar.Name)], scalar.BF16))
	}
	constant, variable := o.tests(o.theirs)
	return guarded("if constexpr", constant, guarded("if", variable, wrapped("return "+o.instance(o.decl.Entry, o.theirs), args)))
}

// initStatement lets all of tt-metal's init run, and then sets the registers that the kernel owns. It is nil if there are none.
func (o *op) initStatement() []string {
	if !slices.ContainsFunc(o.kernel.Routines, func(r *compile.Routine) bool { return len(r.Programmable) > 0 }) {
		return nil
	}
	var args []string
	for _, p := range o.init.Params[:o.decl.Signature().InitScalars] {
		args = append(args, asBits(p, false))
	}
	constant, _ := o.tests(o.init)
	lines := indented(guarded("if constexpr", constant, wrapped(o.instance(o.kernel.Decl.Init, o.init), args)))
	return slices.Concat([]string{fmt.Sprintf("const %sAfterInit %s_constants([=] {", o.scope(), o.namespace())}, lines, []string{"});"})
}

func asBits(p cpp.Param, bf16 bool) string {
	if bf16 {
		return "std::uint32_t(" + p.Name + ") << 16"
	} else if p.Type == "float" {
		return "__builtin_bit_cast(std::uint32_t, " + p.Name + ")"
	}
	return p.Name
}

// scope is how their file names our namespace.
func (o *op) scope() string {
	if o.source.Has("sfpu") {
		return o.namespace() + "::"
	}
	return "ckernel::sfpu::" + o.namespace() + "::"
}

func (o *op) instance(symbol dsl.Symbol, in *cpp.Function) string {
	var args []string
	for _, p := range symbol.Template {
		if p != dsl.KnownBF16 {
			args = append(args, cmp.Or(o.templateArg(p, in), p.Argument()))
		}
	}
	return o.scope() + templated(symbol.Name, args)
}

// tests spells the conditions inside one of their functions, those that the compiler settles apart from those on arguments.
func (o *op) tests(in *cpp.Function) (constant, variable []string) {
	spell := func(c conditions, names ...string) (tests []string, onArguments bool) {
		for _, name := range names {
			if test := o.test(name, c[name], in); test != "" {
				tests, onArguments = append(tests, test), onArguments || in.Params.Index(name) >= 0
			}
		}
		return tests, onArguments
	}
	add := func(tests []string, onArguments bool) {
		if onArguments {
			variable = append(variable, tests...)
		} else {
			constant = append(constant, tests...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.when)) {
		add(spell(o.when, name))
	}
	for _, unless := range o.unless {
		if tests, onArguments := spell(unless, slices.Sorted(maps.Keys(unless))...); !slices.Contains(tests, "false") {
			add([]string{"!(" + cmp.Or(strings.Join(tests, " && "), "true") + ")"}, onArguments)
		}
	}
	if o.decl.Replaces.NotFP16 {
		constant = append(constant, "("+o.templateArg(dsl.FP32Dst, in)+" || "+emit.KnownBF16+")")
	}
	return constant, variable
}

// test returns "" for a condition that always holds on this chip, or on a parameter that the function lacks.
func (o *op) test(name string, values []string, in *cpp.Function) string {
	subject, place := name, slices.Concat(in.Template, in.Params).Index(name)
	switch chip, isSetting := o.settings(Setting{})[name]; {
	case name == fp32Setting:
		subject = o.templateArg(dsl.FP32Dst, in)
	case name == inputSetting:
		subject = o.scope() + "inp_float32"
	case isSetting && chip != values[0]:
		return "false"
	case place < 0:
		return ""
	}
	var tests []string
	for _, value := range values {
		test := cmp.Or(map[string]string{"true": subject, "false": "!" + subject}[value], subject+" == "+value)
		if place >= 0 && place < len(in.Template) && isType(in.Template[place]) {
			test = "std::is_same_v<" + subject + ", " + value + ">"
		}
		tests = append(tests, test)
	}
	if len(tests) > 1 {
		return "(" + strings.Join(tests, " || ") + ")"
	}
	return tests[0]
}

// roomForCode is tt-metal's 120 columns, less the deepest indent of a block.
const roomForCode = 120 - 12

func guarded(keyword string, tests, lines []string) []string {
	if tests == nil {
		return lines
	}
	head := []string{keyword + " (" + strings.Join(tests, " && ") + ") {"}
	if len(head[0]) > roomForCode {
		head = strings.Split(keyword+" ("+strings.Join(tests, " &&\n    ")+") {", "\n")
	}
	return slices.Concat(head, indented(lines), []string{"}"})
}

func wrapped(function string, args []string) []string {
	list := strings.Join(args, ", ") + ");"
	if len(function)+len(list) < roomForCode || args == nil {
		return []string{function + "(" + list}
	}
	return []string{function + "(", "    " + list}
}

func indented(lines []string) (deeper []string) {
	for _, line := range lines {
		deeper = append(deeper, "    "+line)
	}
	return deeper
}

func templated(name string, args []string) string {
	if args == nil {
		return name
	}
	return name + "<" + strings.Join(args, ", ") + ">"
}
