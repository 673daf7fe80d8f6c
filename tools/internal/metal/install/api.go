package install

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// The compute API is what tt-metal's compute kernels call. For each op it has two wrappers, such as
//
//	void exp2_tile_init()         { MATH(SFPU_UNARY_INIT_FN(exp2, sfpu::exp2_init, (...))); }
//	void exp2_tile(uint32_t idst) { MATH(SFPU_UNARY_CALL(SYNC, FP32, calculate_exp2, (...), idst, VectorMode::RC)); }
//
// MATH keeps a statement to the math thread, and PACK to the pack thread.
const (
	includeFolder = "tt_metal/hw/inc/"
	apiFolder     = includeFolder + "api/compute"
)

func inAPI(file string) bool { return strings.HasPrefix(file, apiFolder) }

// A site is a statement in which a wrapper runs a kernel's function over a tile.
type site struct {
	file          string
	wrapper, init *cpp.Function // init is nil if the wrapper's cannot be told
	thread        string        // MATH or PACK
	// flag, if it is set, is a template parameter that must have this value for the wrapper to reach the site.
	flag, value string

	// What follows are the macro's arguments.
	function              string
	template, tiles, args []string
}

var (
	callMacro    = regexp.MustCompile(`^SFPU_(UNARY|BINARY|TERNARY)_CALL(_NO_TEMPLATE_ARGS)?$`)
	operandsKind = []string{1: "UNARY", 2: "BINARY", 3: "TERNARY"}
)

// sitesOf finds the sites that are compiled for a chip.
func (t *tree) sitesOf(chip *arch.Chip) (sites []*site) {
	for _, file := range t.mentioning(chip, "_CALL", inAPI) {
		functions := t.scan(chip, file).Functions
		for _, wrapper := range functions {
			for i := range wrapper.Body {
				if s := siteAt(wrapper.Body, i); s != nil {
					s.file, s.wrapper, s.init = file, wrapper, initOf(wrapper, functions)
					s.narrow(wrapper.Body[i])
					sites = append(sites, s)
				}
			}
		}
	}
	return sites
}

// narrow is for a wrapper that chooses between two functions, as gelu_tanh_tile does. It keeps the site, and its init, to one side.
func (s *site) narrow(at cpp.Token) {
	flag, sides := choiceIn(s.wrapper)
	for value, side := range sides {
		if !slices.Contains(side, at) {
			continue
		}
		s.flag, s.value = flag, value
		if same, inits := choiceIn(s.init); same == flag {
			s.init = &cpp.Function{Name: s.init.Name, Template: s.init.Template, Params: s.init.Params, Body: inits[value]}
		}
	}
}

// choiceIn returns the sides, by the flag's value, of a body that starts with if constexpr (flag) {...} else {...}.
func choiceIn(f *cpp.Function) (flag string, sides map[string]cpp.Tokens) {
	if f == nil || f.Body.At(2) != "constexpr" || f.Template.Index(f.Body.At(4)) < 0 || f.Body.At(6) != "{" {
		return "", nil
	}
	end := f.Body.Closer(6)
	if f.Body.At(end+1) != "else" || f.Body.At(end+2) != "{" {
		return "", nil
	}
	return f.Body.At(4), map[string]cpp.Tokens{"true": f.Body[6:end], "false": f.Body[end+2 : f.Body.Closer(end+2)]}
}

func siteAt(body cpp.Tokens, i int) *site {
	thread, macro := body.At(i), i+1
	if thread != "MATH" && thread != "PACK" || !strings.Contains("{};", body.At(i-1)) {
		return nil
	}
	for body.At(macro) == "(" {
		macro++
	}
	match := callMacro.FindStringSubmatch(body.At(macro))
	if match == nil {
		return nil
	}
	s, args, tiles := &site{thread: thread}, body.List(macro+1), 1
	if match[2] == "" && len(args) > 3 {
		s.template, args = spell(args[3].List(0)), slices.Delete(args, 3, 4)
	}
	if operands := slices.Index(operandsKind, match[1]); operands > 1 {
		tiles += operands
	}
	if len(args) < 3+tiles+1 {
		return nil
	}
	words := spell(args)
	s.function, s.tiles, s.args = words[2], words[3:3+tiles], words[4+tiles:] // between the last two is the vector mode
	return s
}

func spell(list []cpp.Tokens) (words []string) {
	for _, ts := range list {
		words = append(words, ts.String())
	}
	return words
}

// initOf goes by tt-metal's habits of naming, and failing those takes a file's only init.
func initOf(wrapper *cpp.Function, functions []*cpp.Function) *cpp.Function {
	inits := slices.DeleteFunc(slices.Clone(functions), func(f *cpp.Function) bool { return !strings.Contains(f.Name, "_init") })
	stem, _, _ := strings.Cut(wrapper.Name, "_tile")
	for _, name := range []string{wrapper.Name + "_init", strings.Replace(wrapper.Name, "_tile", "_tile_init", 1), stem + "_tile_init"} {
		if i := slices.IndexFunc(inits, func(f *cpp.Function) bool { return f.Name == name }); i >= 0 {
			return inits[i]
		}
	}
	if len(inits) == 1 {
		return inits[0]
	}
	return nil
}

// calls reports whether the site can be calling one of several overloads. A unary function is not told its tile.
func (s *site) calls(f *cpp.Function) bool {
	passed := len(s.args)
	if len(s.tiles) > 1 {
		passed += len(s.tiles)
	}
	return s.function == f.Name && f.Template.Accept(len(s.template)) && f.Params.Accept(passed)
}
