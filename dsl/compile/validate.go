package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
)

var (
	identifier  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	headerName  = regexp.MustCompile(`^\w[\w.-]*\.h$`)
	includePath = regexp.MustCompile(`^[\w./+-]+$`)
	qualified   = regexp.MustCompile(`^(::)?[A-Za-z_]\w*(::[A-Za-z_]\w*)*$`)
	number      = regexp.MustCompile(`^-?(0x[[:xdigit:]]+|[0-9]+)$`)
	rowCount    = regexp.MustCompile(`^[1-9][0-9]{0,2}$`)
)

// keywords are C++'s, with the namespaces that a header refers to.
var keywords = strings.Fields(`alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t
	char16_t char32_t class compl concept const consteval constexpr constinit const_cast continue co_await co_return
	co_yield decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto
	if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
	register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template
	this thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t while xor
	xor_eq ckernel math sfpi sfpu std`)

const maxIgnoredArgs = 16

// validate checks the declarations, each alone and against one another, and returns the sound ones.
func validate(kernels []*dsl.Kernel) (sound []*dsl.Kernel, failures []error) {
	names, symbols, headers := map[string]*dsl.Kernel{}, map[string]*dsl.Kernel{}, map[string]*dsl.Kernel{}
	for _, k := range kernels {
		problems := declarationProblems(k)
		if first := names[k.Name]; first != nil {
			problems = append(problems, fmt.Sprintf("the kernel at %s has the same name: rename one of them", first.Pos))
		} else {
			names[k.Name] = k
			for _, symbol := range symbolNames(k) {
				if first := symbols[symbol]; first != nil {
					problems = append(problems, fmt.Sprintf("%s is already a symbol of kernel %s at %s: rename one of them", symbol, first.Name, first.Pos))
				}
				symbols[symbol] = k
			}
		}
		file := strings.ToLower(k.Header.File) // some file systems ignore case
		if first := headers[file]; first == nil {
			headers[file] = k
		} else if a, b := first.Header, k.Header; a.File != b.File || a.Copyright != b.Copyright || a.License != b.License {
			problems = append(problems, fmt.Sprintf("it shares %s with kernel %s at %s: give both the same File, Copyright and License", b.File, first.Name, first.Pos))
		}
		if problems == nil {
			sound = append(sound, k)
		}
		for _, problem := range problems {
			failures = append(failures, ir.Errorf(k.Pos, "kernel %s: %s", k.Name, problem))
		}
	}
	return sound, failures
}

func symbolNames(k *dsl.Kernel) []string {
	names := []string{k.Entry.Name, k.Init.Name}
	for _, f := range k.Functions {
		names = append(names, f.Name)
	}
	return names
}

func declarationProblems(k *dsl.Kernel) (problems []string) {
	require := func(holds bool, format string, args ...any) {
		if !holds {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	require(k.Pos.File != "", "declare it with dsl.Define")
	require(identifier.MatchString(k.Name), "its Name %q must be ASCII letters, digits and underscores, and not start with a digit", k.Name)
	if problems != nil {
		return problems
	}
	for _, name := range symbolNames(k) {
		require(identifier.MatchString(name) && !slices.Contains(keywords, name), "%q cannot name a C++ function: choose another", name)
	}
	require(headerName.MatchString(k.Header.File), "Header.File %q must be a plain file name that ends in .h", k.Header.File)
	for _, include := range k.Header.Includes {
		require(includePath.MatchString(include), "Header.Includes has %q: give a path with no quotes or spaces", include)
	}
	for _, symbol := range []dsl.Symbol{k.Entry, k.Init} {
		for i, p := range symbol.Template {
			problem := templateProblem(p, symbol.Template[:i])
			require(problem == "", "template parameter %d of %s %s", i+1, symbol.Name, problem)
		}
	}
	require(k.Contract.Registers >= 1 && k.Contract.Registers <= arch.Registers,
		"Contract.Registers is %d: use 1 to %d", k.Contract.Registers, arch.Registers)
	for i, a := range k.MayUse {
		require(a.Dst == 0 || a.Dst.Known(), "MayUse[%d] has an unknown Dst: use dsl.FP32 or dsl.BF16", i)
	}
	require(k.Dst == 0 || k.Dst.Known(), "it has an unknown Dst: use dsl.FP32 or dsl.BF16")
	s := k.Signature()
	require(s.InitScalars == 0 || !k.NoInit, "it has NoInit, but its body takes an argument of the init")
	mostRoom := arch.Registers - len(s.Operands) - 1
	isInteger := func(n ir.Number) bool { return n != ir.Real }
	for _, f := range k.Functions {
		require(!isInteger(s.Result) && !slices.ContainsFunc(s.Operands, isInteger), "%s would pass integers as vFloat: leave Functions out", f.Name)
		require(s.InitScalars == 0 || !f.NoInit, "%s has NoInit, but the body takes an argument of the init", f.Name)
		require(f.Room >= 0 && f.Room <= mostRoom, "%s has Room %d: its arguments and result leave 0 to %d", f.Name, f.Room, mostRoom)
		require(f.IgnoredArgs >= 0 && f.IgnoredArgs <= maxIgnoredArgs, "%s has IgnoredArgs %d: use 0 to %d", f.Name, f.IgnoredArgs, maxIgnoredArgs)
		require(f.Dst == 0 || k.Dst.Admits(f.Dst), "%s is for a Dst of %s, but the kernel only for %s", f.Name, f.Dst, k.Dst)
		require(f.Dst == 0 || f.Dst.Known(), "%s has an unknown Dst: use dsl.FP32 or dsl.BF16", f.Name)
	}
	return problems
}

// localName matches the names that the generated code gives its own variables.
var localName = regexp.MustCompile(`^(row|ahead|step|op|param\d*|dst_index_\w+|s_\w+|\w+_)$`)

func templateProblem(p dsl.TemplateParam, earlier []dsl.TemplateParam) string {
	valid := func(argument string) bool {
		switch {
		case argument == "":
			return true
		case p.Name == dsl.Iterations.Name:
			return rowCount.MatchString(argument)
		case p.Type == "bool" && p.Value != "":
			return argument == "true" || argument == "false"
		}
		return qualified.MatchString(argument) || number.MatchString(argument)
	}
	switch {
	case !identifier.MatchString(p.Name) || slices.Contains(keywords, p.Name) || localName.MatchString(p.Name):
		return fmt.Sprintf("cannot be named %q: choose another, since callers do not see it", p.Name)
	case !qualified.MatchString(p.Type) || p.Name == dsl.FP32Dst.Name && p.Type != "bool":
		return fmt.Sprintf("cannot have the Type %q: give one name, such as bool, uint32_t or DataFormat", p.Type)
	case dsl.Symbol{Template: earlier}.Takes(p):
		return "is listed twice"
	case p.Default == "" && len(earlier) > 0 && earlier[len(earlier)-1].Default != "":
		return "has no Default: list the parameters with any defaults last"
	case !valid(p.Default) || !valid(p.Value) || p.Type == "typename" && p.Value != "":
		return "needs as its Default or Value true, false or a number, or the name of a C++ constant"
	}
	return ""
}
