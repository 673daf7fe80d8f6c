package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

var (
	identifier  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	headerName  = regexp.MustCompile(`^\w[\w.-]*\.h$`)
	includePath = regexp.MustCompile(`^[\w./+-]+$`)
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
		require(validTemplate(symbol.Template),
			"the Template of %s must list dsl.Approximation, dsl.FP32Dst and dsl.Iterations at most once each, "+
				"with any defaults last, as true, false or a number of rows", symbol.Name)
	}
	require(k.Contract.Registers >= 1 && k.Contract.Registers <= arch.Registers,
		"Contract.Registers is %d: use 1 to %d", k.Contract.Registers, arch.Registers)
	for i, a := range k.MayUse {
		require(a.Dst == 0 || a.Dst.Known(), "MayUse[%d] has an unknown Dst: use dsl.FP32 or dsl.BF16", i)
	}
	mostRoom := arch.Registers - 2
	if k.Shape() == ulp.Binary {
		mostRoom--
	}
	for _, f := range k.Functions {
		require(f.Room >= 0 && f.Room <= mostRoom, "%s has Room %d: its arguments and result leave 0 to %d", f.Name, f.Room, mostRoom)
		require(f.IgnoredArgs >= 0 && f.IgnoredArgs <= maxIgnoredArgs, "%s has IgnoredArgs %d: use 0 to %d", f.Name, f.IgnoredArgs, maxIgnoredArgs)
		require(f.Dst == 0 || f.Dst.Known(), "%s has an unknown Dst: use dsl.FP32 or dsl.BF16", f.Name)
	}
	return problems
}

func validTemplate(params []dsl.TemplateParam) bool {
	for i, p := range params {
		bare := p.Or("")
		validDefault := p.Default == "true" || p.Default == "false"
		if bare == dsl.Iterations {
			validDefault = rowCount.MatchString(p.Default)
		}
		known := bare == dsl.Approximation || bare == dsl.FP32Dst || bare == dsl.Iterations
		afterDefault := i > 0 && params[i-1].Default != ""
		if !known || (dsl.Symbol{Template: params[:i]}).Takes(p) || (p.Default != "" || afterDefault) && !validDefault {
			return false
		}
	}
	return true
}
