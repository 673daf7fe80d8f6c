package install

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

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

// apiFiles reads the compute API as it is now.
func (t *tree) apiFiles(ctx context.Context) (map[string]string, error) {
	files := map[string]string{}
	names, err := t.sources(ctx, apiFolder)
	for _, name := range names {
		text, readErr := t.read(name)
		files[name], err = string(text), errors.Join(err, readErr)
	}
	return files, err
}

// A site is a statement in which a wrapper runs a kernel's function over a tile.
type site struct {
	file          string
	offset        int
	wrapper, init *cpp.Function // init is nil if the wrapper's cannot be told
	thread        string        // MATH or PACK
	kind          string        // UNARY, BINARY or TERNARY

	// What follows are the macro's arguments.
	sync, fp32, function string
	template             []string
	tiles                []string
	vectorMode           string
	args                 []string
}

var (
	callMacro    = regexp.MustCompile(`^SFPU_(UNARY|BINARY|TERNARY)_CALL(_NO_TEMPLATE_ARGS)?$`)
	operandsKind = []string{1: "UNARY", 2: "BINARY", 3: "TERNARY"}
)

// sitesOf finds the sites that are compiled for a chip. What earlier installs inserted is passed over.
func sitesOf(api map[string]string, chip string) (sites []*site) {
	for _, file := range slices.Sorted(maps.Keys(api)) {
		if !strings.Contains(api[file], "_CALL") {
			continue
		}
		functions := scanFor(chip, blankInsertions(api[file])).Functions
		for _, wrapper := range functions {
			for i := range wrapper.Body {
				if s := siteAt(wrapper.Body, i); s != nil {
					s.file, s.wrapper, s.init = file, wrapper, initOf(wrapper, functions)
					sites = append(sites, s)
				}
			}
		}
	}
	return sites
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
	s, args, tiles := &site{offset: body[i].Offset, thread: thread, kind: match[1]}, body.List(macro+1), 1
	if match[2] == "" && len(args) > 3 {
		s.template, args = spell(args[3].List(0)), slices.Delete(args, 3, 4)
	}
	if operands := slices.Index(operandsKind, s.kind); operands > 1 {
		tiles += operands
	}
	if len(args) < 3+tiles+1 {
		return nil
	}
	words := spell(args)
	s.sync, s.fp32, s.function, s.tiles, s.vectorMode, s.args = words[0], words[1], words[2], words[3:3+tiles], words[3+tiles], words[4+tiles:]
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

// passed is how many arguments the site's function gets: a unary one is not told its tile.
func (s *site) passed() int { return s.tileParams() + len(s.args) }

func (s *site) tileParams() int {
	if len(s.tiles) == 1 {
		return 0
	}
	return len(s.tiles)
}
