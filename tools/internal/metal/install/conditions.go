package install

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// conditions say that template parameters, arguments and settings of the build each have one of some values.
type conditions map[string][]string

// The settings of a whole compute kernel.
const (
	approximateSetting = "APPROX"
	fp32Setting        = "DST_ACCUM_MODE"
	inputSetting       = "INP_FLOAT32"
)

var (
	constantName = regexp.MustCompile(`^[A-Za-z_]\w*(::[A-Za-z_]\w*)*$`)
	integer      = regexp.MustCompile(`^-?(0x[[:xdigit:]]+|\d+)$`)
)

// valuesFor lists, for the types by which tt-metal says what is in Dst, the values that suit each kind of operand.
var valuesFor = map[string]map[ir.Number][]string{
	"DataFormat": {
		ir.Real: {"DataFormat::Float32", "DataFormat::Float16_b"}, ir.Int32: {"DataFormat::Int32"},
		ir.Uint32: {"DataFormat::UInt32"}, ir.Uint16: {"DataFormat::UInt16"},
	},
	"InstrModLoadStore": {
		ir.Real:  {"InstrModLoadStore::DEFAULT", "InstrModLoadStore::FP32", "InstrModLoadStore::FP16B"},
		ir.Int32: {"InstrModLoadStore::INT32"}, ir.Uint32: {"InstrModLoadStore::INT32"}, ir.Uint16: {"InstrModLoadStore::LO16"},
	},
}

// bindConditions gathers them from Replaces, from the template parameters that have a Value, and from the kernel's formats and types.
func (o *op) bindConditions() (err error) {
	k := o.decl
	if o.when, err = o.parse("When", k.Replaces.When); err != nil {
		return err
	}
	for _, entry := range k.Replaces.Unless {
		unless, err := o.parse("Unless", entry)
		if err != nil {
			return err
		}
		if len(unless) > 0 {
			o.unless = append(o.unless, unless)
		}
	}
	for _, p := range k.Entry.Template {
		if theirs := o.templateArg(p, o.theirs); p.Value != "" && o.theirs.Template.Index(theirs) >= 0 && o.when[theirs] == nil {
			o.when[theirs] = []string{p.Value}
		}
	}
	if formats := k.Signature().Formats(); len(formats) == 1 {
		o.when[fp32Setting] = []string{strconv.FormatBool(formats[0].Width() == 32)}
	}
	if rows := o.templateArg(dsl.Iterations, o.theirs); !k.Entry.Takes(dsl.Iterations) && o.theirs.Template.Index(rows) >= 0 {
		o.when[rows] = []string{strconv.Itoa(arch.RowsPerCall)}
	}
	for _, p := range o.theirs.Template {
		if values := valuesFor[plainType(p.Type)]; values != nil && o.when[p.Name] == nil {
			o.when[p.Name] = values[k.Signature().Operands[0]]
		}
	}
	reaching := slices.DeleteFunc(slices.Clone(o.sites), func(s *site) bool { may, _ := o.when.met(o.passedAt(s, nil)); return !may })
	if k.Replaces.Call != "" {
		o.sites, reaching = nil, []*site{{}}
	} else if len(reaching) == 0 {
		return kernelError(k, "no call of %s in this tree's compute API meets Replaces.When", o.theirs.Name)
	}
	o.pinUntried(reaching)
	return nil
}

// pinUntried keeps the kernel to the template arguments that the proof can try, since direct callers may pass others.
func (o *op) pinUntried(sites []*site) {
	for _, p := range o.theirs.Template {
		ours := slices.ContainsFunc(o.decl.Entry.Template, func(q dsl.TemplateParam) bool { return o.templateArg(q, o.theirs) == p.Name })
		var values []string
		for _, s := range sites {
			values = append(values, o.passedAt(s, nil)[p.Name])
		}
		varies := func(text string) bool { _, fixed := literal(text); return !fixed && (!isType(p) || text == "") }
		values = slices.Compact(slices.Sorted(slices.Values(values)))
		if !ours && role(p.Name) == "" && o.when[p.Name] == nil && !slices.ContainsFunc(values, varies) && (p.Type != "bool" || len(values) == 1) {
			o.when[p.Name] = values
		}
	}
}

func isType(p cpp.Param) bool { return p.Type == "class" || p.Type == "typename" }

func (o *op) parse(field string, declared map[string]any) (conditions, error) {
	all := conditions{}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		_, isSetting := o.settings(Setting{})[name]
		if o.theirs.Template.Index(name) < 0 && o.theirArgs().Index(name) < 0 && (!isSetting || name == approximateSetting) {
			return nil, o.mismatch("Replaces.%s has %q, which is no parameter of %s", field, name, o.theirs.Name)
		}
		texts := []string{fmt.Sprint(declared[name])}
		if list, isList := declared[name].([]int); isList && len(list) > 0 {
			texts = strings.Fields(strings.Trim(texts[0], "[]"))
		}
		for _, text := range texts {
			if number, err := strconv.ParseUint(text, 10, 32); err == nil && number > 9 {
				text = fmt.Sprintf("%#x", number)
			}
			if !integer.MatchString(text) && !constantName.MatchString(text) {
				return nil, kernelError(o.decl, "Replaces.%s gives %s the value %q: use a bool, an integer or the name of a C++ constant", field, name, text)
			}
			all[name] = append(all[name], text)
		}
	}
	return all, nil
}

// settings gives the values of a build's constants and macros.
func (o *op) settings(s Setting) map[string]string {
	values := s.values()
	for _, chip := range arch.Chips {
		values[chipMacro(chip.Name)] = strconv.FormatBool(chip == o.chip)
	}
	return values
}

// passedAt gives what a site passes for each parameter of their function, with any names that are known filled in.
func (o *op) passedAt(s *site, known map[string]string) map[string]string {
	passed := map[string]string{}
	maps.Copy(passed, known)
	pass := func(params cpp.Params, args []string) {
		for i, p := range params {
			if passed[p.Name] = p.Default; i < len(args) {
				passed[p.Name] = cmp.Or(known[args[i]], args[i])
			}
		}
	}
	pass(o.theirs.Template, s.template)
	pass(o.theirArgs(), s.args)
	return passed
}

// words returns the numbers among the values that a name may have.
func (c conditions) words(name string) (words []uint32) {
	for _, text := range c[name] {
		if number, err := strconv.ParseInt(text, 0, 64); err == nil {
			words = append(words, uint32(number))
		}
	}
	return words
}

// met says whether a call may meet the conditions, and whether it is sure to.
func (c conditions) met(passed map[string]string) (may, sure bool) {
	may, sure = true, true
	for name, values := range c {
		value, isLiteral := literal(passed[name])
		equal := slices.ContainsFunc(values, func(text string) bool { wanted, _ := literal(text); return wanted == value })
		_, wantsLiteral := literal(values[0])
		may, sure = may && (equal || !isLiteral || !wantsLiteral), sure && equal
	}
	return may, sure
}

// takes is met for When and Unless together.
func (o *op) takes(passed map[string]string) (may, sure bool) {
	may, sure = o.when.met(passed)
	for _, unless := range o.unless {
		mayLeave, leaves := unless.met(passed)
		may, sure = may && !leaves, sure && !mayLeave
	}
	return may, sure
}

// asks reports whether any condition is on a name.
func (o *op) asks(name string) bool {
	return slices.ContainsFunc(append([]conditions{o.when}, o.unless...), func(c conditions) bool { return c[name] != nil })
}

// literal brings a bool, a number or the member of an enumeration to one spelling.
func literal(text string) (value string, is bool) {
	if number, err := strconv.ParseInt(strings.TrimRight(text, "uU"), 0, 64); err == nil {
		return strconv.FormatInt(number, 10), true
	}
	if number := slices.Index([]string{"false", "true"}, text); number >= 0 {
		return strconv.Itoa(number), true
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, "::"), "ckernel::")
	return text, constantName.MatchString(text) && strings.Contains(text, "::")
}
