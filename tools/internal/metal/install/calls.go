package install

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// A Setting is what tt-metal fixes for a whole compute kernel.
type Setting struct {
	Chip        *arch.Chip
	Dst         arch.Format
	Approximate bool
	Pack        bool // the code is the pack thread's, not the math thread's
}

func (s Setting) String() string {
	text := s.Chip.Name + ", " + s.Dst.String()
	if s.Approximate {
		text += ", approximate mode"
	}
	if s.Pack {
		text += ", pack thread"
	}
	return text
}

// runs reports whether the setting's thread is the one that a site is for.
func (s Setting) runs(at *site) bool { return s.Pack == (at.thread == "PACK") }

// A use is a wrapper with a value for each template parameter.
type use struct {
	*site
	values map[string]string // and for the setting's constants
}

// uses tries both values of each bool of a site's wrapper, unless it is fixed. Other parameters keep their defaults.
func (s *site) uses(setting Setting, number ir.Number, fixed map[string]string) []use {
	fp32 := strconv.FormatBool(setting.Dst.Width() == 32)
	all := []use{{s, map[string]string{fp32Setting: fp32, approximateSetting: strconv.FormatBool(setting.Approximate)}}}
	for _, p := range s.wrapper.Template {
		var choices []string
		switch suitable := valuesFor[plainType(p.Type)][number]; {
		case p.Default == fp32Setting:
			choices = []string{fp32}
		case fixed[p.Name] != "":
			choices = []string{fixed[p.Name]}
		case p.Type == "bool":
			choices = []string{"false", "true"}
		case number == ir.Real && plainType(p.Type) == "DataFormat" && fp32 == "false":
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

// op spells the use, given some of the arguments of its wrapper and the first ones of its init.
func (u use) op(args map[string]string, initArgs []string) bench.Op {
	args = maps.Clone(args)
	for i, tile := range u.tiles {
		if i > 0 && i == len(u.tiles)-1 {
			args[tile] = cmp.Or(args[tile], "out")
		} else {
			args[tile] = "in" + strconv.Itoa(i)
		}
	}
	op := bench.Op{Include: strings.TrimPrefix(u.file, includeFolder), Call: u.statement(u.wrapper, args)}
	if u.init != nil {
		args = map[string]string{}
		for i, arg := range initArgs {
			args[u.init.Params[i].Name] = arg
		}
		op.Init = u.statement(u.init, args)
	}
	return op
}

func (u use) statement(f *cpp.Function, given map[string]string) string {
	var template, args []string
	for _, p := range f.Template {
		template = append(template, cmp.Or(u.values[p.Name], p.Default, p.Type+"{}"))
	}
	for _, p := range f.Params {
		arg := cmp.Or(given[p.Name], p.Default, p.Type+"{}")
		if p.Type == "float" && given[p.Name] != "" {
			arg = "__builtin_bit_cast(float, std::uint32_t(" + arg + "))"
		}
		args = append(args, arg)
	}
	return templated(f.Name, template) + "(" + commas(args) + ")"
}

// A Call is one way to reach an installed kernel through the compute API.
type Call struct {
	// Routine is what should run. It may have been compiled again: see Placed.Narrowed.
	Routine *compile.Routine

	use
	of *op
	// sure is false if only running the call will tell whether our kernel takes it.
	sure bool
}

// Op spells the call and its init, given a C++ expression for each of the kernel's scalars.
func (c Call) Op(scalars ...string) bench.Op {
	args, theirs := map[string]string{}, c.of.theirArgs()
	set := func(name, value string) {
		if i := theirs.Index(name); i >= 0 && i < len(c.args) {
			args[c.args[i]] = value
		}
	}
	for i, scalar := range c.of.scalars {
		if set(scalar.Name, scalars[i]); scalar.BF16 {
			set(scalar.Name, "("+scalars[i]+") >> 16")
		}
	}
	for _, condition := range c.of.conditions {
		set(condition.name, condition.values[0])
	}
	return c.op(args, scalars[len(c.of.scalars):])
}

// Calls lists the ways to reach the kernels. A wrapper is left out if it has a template
// parameter whose values are unknown, or if it does not hand the kernel's scalars on as they are.
func (p *Plan) Calls(setting Setting) (calls []Call) {
	for _, h := range p.chips[setting.Chip.Name].headers {
		for _, o := range h.ops {
			calls = append(calls, o.calls(setting)...)
		}
	}
	return calls
}

func (o *op) calls(setting Setting) (calls []Call) {
	for _, s := range o.sites {
		passed, fixed := o.passedAt(s, nil), map[string]string{}
		handedOn := true
		for _, scalar := range o.scalars {
			handedOn = handedOn && s.wrapper.Params.Index(passed[scalar.Name]) >= 0
		}
		for _, c := range o.conditions {
			if len(c.values) == 1 {
				fixed[passed[c.name]] = c.values[0]
			}
		}
		if !setting.runs(s) || !handedOn {
			continue
		}
		for _, u := range s.uses(setting, o.kernel.Decl.Signature().Operands[0], fixed) {
			known := maps.Clone(u.values)
			for _, p := range s.wrapper.Params {
				known[p.Name] = fixed[p.Name]
			}
			passed := o.passedAt(s, known)
			may, sure := o.takes(passed)
			c := Call{Routine: o.routineFor(setting, passed, known), use: u, of: o, sure: sure}
			if may && c.Routine != nil && (!setting.Approximate || c.mindsApproximation()) {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

// routineFor picks the variant that a call asks for.
func (o *op) routineFor(setting Setting, passed, known map[string]string) *compile.Routine {
	var asked ir.Variant
	for _, p := range o.kernel.Decl.Entry.Template {
		arg := o.templateArg(p)
		if value, is := literal(cmp.Or(passed[arg], known[arg], arg)); is && p.Type == "bool" {
			asked = asked.With(p.Name, value != "0")
		}
	}
	routines := entries(o.kernel, setting.Dst)
	if i := slices.IndexFunc(routines, func(r *compile.Routine) bool { return r.Program.Variant.Agrees(asked) }); i >= 0 {
		return routines[i]
	}
	return nil
}

// mindsApproximation reports whether the call needs a proof of its own in approximate mode:
// the setting reaches it, and the kernel has variants or borrows constants, whose values may depend on it.
func (c Call) mindsApproximation() bool {
	mentions := func(f *cpp.Function) bool {
		return f != nil && slices.ContainsFunc(f.Body, func(t cpp.Token) bool { return t.Text == approximateSetting })
	}
	borrows := c.of.header.placement != whole && len(c.Routine.Programmable) > 0
	return (mentions(c.wrapper) || mentions(c.init)) && (borrows || c.Routine.Program.Variant != "")
}
