package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// A use is a wrapper with a value for each template parameter.
type use struct {
	*site
	values map[string]string // and for the setting's constants
}

// uses tries both values of each bool of a site's wrapper. Other parameters keep their defaults, unless they are fixed.
func (s *site) uses(known map[string]string, number ir.Number, fixed map[string]string) []use {
	all := []use{{s, known}}
	for _, p := range s.wrapper.Template {
		var choices []string
		switch suitable := valuesFor[plainType(p.Type)][number]; {
		case p.Default == fp32Setting:
			choices = []string{known[fp32Setting]}
		case p.Name == s.flag:
			choices = []string{s.value}
		case p.Type == "bool":
			choices = []string{"false", "true"}
		case fixed[p.Name] != "":
			choices = []string{fixed[p.Name]}
		case number == ir.Real && plainType(p.Type) == "DataFormat" && known[fp32Setting] == "false":
			choices = suitable[1:]
		case suitable != nil:
			choices = suitable[:1]
		case p.Default != "":
			choices = []string{p.Default}
		}
		var extended []use
		for _, u := range all {
			for _, choice := range choices {
				extended = append(extended, use{s, maps.Clone(u.values)})
				extended[len(extended)-1].values[p.Name] = choice
			}
		}
		all = extended
	}
	return all
}

// op spells the use, given some of the parameters of its wrapper and of its init.
func (u use) op(args, initArgs map[string]string) bench.Op {
	tiles := map[string]string{}
	for i, tile := range u.tiles {
		if i > 0 && i == len(u.tiles)-1 {
			tiles[tile] = cmp.Or(tiles[tile], "out")
		} else {
			tiles[tile] = "in" + strconv.Itoa(i)
		}
	}
	maps.Copy(tiles, args)
	op := bench.Op{Include: strings.TrimPrefix(u.file, includeFolder), Call: u.statement(u.wrapper, tiles)}
	if u.init != nil {
		op.Init = u.statement(u.init, initArgs)
	}
	return op
}

func (u use) statement(f *cpp.Function, given map[string]string) string {
	var template, args []string
	for _, p := range f.Template {
		if template = append(template, cmp.Or(given[p.Name], u.values[p.Name], p.Default, p.Type+"{}")); p.Default == fp32Setting {
			template[len(template)-1] = fp32Setting // so that the call suits either format
		}
	}
	for _, p := range f.Params {
		arg := cmp.Or(given[p.Name], p.Default, p.Type+"{}")
		if p.Type == "float" && given[p.Name] != "" {
			arg = "__builtin_bit_cast(float, std::uint32_t(" + arg + "))"
		}
		args = append(args, arg)
	}
	return templated(f.Name, template) + "(" + strings.Join(args, ", ") + ")"
}

// A Call is one way to reach a function that a kernel replaces.
type Call struct {
	use    // without a site if the author supplies the call
	of     *op
	dst    arch.Format
	passed map[string]string
	// may and sure say whether the kernel takes it. If only one holds, running the call will tell.
	may, sure bool
}

// Op spells the call and its init, given a C++ expression for each of the kernel's scalars.
func (c Call) Op(scalars ...string) bench.Op {
	if c.site != nil {
		return c.op(c.arguments(scalars))
	}
	supplied, values := c.of.decl.Replaces, ""
	for i, name := range bench.ParamNames(len(scalars)) {
		if scalars[i] != name {
			values += fmt.Sprintf("const std::uint32_t %s = %s; ", name, scalars[i])
		}
	}
	return bench.Op{Include: supplied.Include, Init: values + supplied.Init, Call: values + supplied.Call}
}

// open is Op with the scalars left until run time.
func (c Call) open() bench.Op { return c.Op(bench.ParamNames(len(c.of.decl.Signature().Scalars))...) }

// arguments gives the parameters of the wrapper and of its init that the kernel is passed, or has a condition on.
func (c Call) arguments(scalars []string) (args, initArgs map[string]string) {
	args, initArgs = map[string]string{}, map[string]string{}
	set := func(name, value string) {
		if i := c.of.theirArgs().Index(name); i >= 0 && i < len(c.args) {
			args[c.args[i]] = value
		}
	}
	for name, values := range c.of.when {
		set(name, values[0])
	}
	for i, scalar := range c.of.scalars {
		if set(scalar.Name, scalars[i]); scalar.BF16 {
			set(scalar.Name, "("+scalars[i]+") >> 16")
		}
	}
	for i, scalar := range scalars[len(c.of.scalars):] {
		initArgs[c.init.Params[i].Name] = scalar
	}
	return args, initArgs
}

// Admitted changes the scalars that could not reach the kernel by this call into some that can.
func (c Call) Admitted(scalars []uint32) []uint32 {
	scalars = slices.Clone(scalars)
	for i, scalar := range c.of.scalars {
		if values := c.of.when.words(scalar.Name); values != nil && !slices.Contains(values, scalars[i]) {
			scalars[i] = values[0]
		} else if scalar.BF16 {
			scalars[i] &= arch.BF16.Mask()
		}
	}
	return scalars
}

// Routine is the variant of the kernel that the call asks for.
func (c Call) Routine() *compile.Routine {
	var asked ir.Variant
	for _, p := range c.of.decl.Entry.Template {
		arg := c.of.templateArg(p, c.of.theirs)
		if value, is := literal(cmp.Or(c.passed[arg], arg)); is && p.Type == "bool" {
			asked = asked.With(p.Name, value != "0")
		}
	}
	for _, r := range c.of.kernel.Routines {
		if r.Program.Dst == c.dst && r.Program.Variant.Agrees(asked) {
			return r
		}
	}
	return nil
}

// Calls lists the ways to reach the kernels.
func (p *Plan) Calls(setting Setting) []Call {
	return slices.DeleteFunc(p.calls(setting), func(c Call) bool { return !c.may })
}

// calls also has those that stay tt-metal's.
func (p *Plan) calls(setting Setting) (calls []Call) {
	for _, o := range p.ops {
		if o.chip == setting.Chip && (setting.Mode != Fused || setting.Dst == arch.FP32 && (o.asks(inputSetting) || strings.Contains(p.tree.own[o.file], inputSetting))) {
			calls = append(calls, o.calls(setting)...)
		}
	}
	return calls
}

// calls leaves out a wrapper that has a template parameter whose values are unknown, or does not hand the kernel's scalars on as they are.
func (o *op) calls(setting Setting) (calls []Call) {
	add := func(u use, passed map[string]string) {
		c := Call{use: u, of: o, dst: setting.Dst, passed: passed}
		c.may, c.sure = o.takes(passed)
		calls = append(calls, c)
	}
	if o.sites == nil && setting.Mode == Usual {
		add(use{}, o.settings(setting))
	}
	for _, s := range o.sites {
		passed, fixed := o.passedAt(s, nil), map[string]string{}
		for name, values := range o.when {
			if len(values) == 1 || o.theirArgs().Index(name) >= 0 {
				fixed[passed[name]] = values[0]
			}
		}
		withheld := slices.ContainsFunc(o.scalars, func(scalar dsl.Argument) bool { return s.wrapper.Params.Index(passed[scalar.Name]) < 0 })
		indifferent := setting.Mode == Approximate && !s.wrapper.Body.Has(approximateSetting)
		if !setting.runs(s) || withheld || indifferent {
			continue
		}
		for _, u := range s.uses(o.settings(setting), o.decl.Signature().Operands[0], fixed) {
			known := maps.Clone(u.values)
			for _, p := range s.wrapper.Params {
				known[p.Name] = fixed[p.Name]
			}
			add(u, o.passedAt(s, known))
		}
	}
	return calls
}
