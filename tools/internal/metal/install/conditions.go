package install

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// A condition says that a template parameter or an argument has one of some values.
type condition struct {
	name   string
	values []string
}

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

// bindConditions gathers them from Replaces.When, from the template parameters that have a Value, and from the operands' type.
func (o *op) bindConditions() error {
	k, when := o.kernel.Decl, map[string]any{}
	for _, p := range k.Entry.Template {
		if theirs := o.templateArg(p); p.Value != "" && o.theirs.Template.Index(theirs) >= 0 {
			when[theirs] = p.Value
		}
	}
	maps.Copy(when, k.Replaces.When)
	for _, p := range o.theirs.Template {
		if values := valuesFor[plainType(p.Type)]; values != nil && when[p.Name] == nil {
			o.conditions = append(o.conditions, condition{p.Name, values[k.Signature().Operands[0]]})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(when)) {
		text := fmt.Sprint(when[name])
		if number, err := strconv.ParseUint(text, 10, 32); err == nil && number > 9 {
			text = fmt.Sprintf("%#x", number)
		}
		switch {
		case o.theirs.Template.Index(name) < 0 && o.theirArgs().Index(name) < 0:
			return o.mismatch("Replaces.When has %q, which is no parameter of %s", name, o.theirs.Name)
		case !integer.MatchString(text) && !constantName.MatchString(text):
			return kernelError(k, "Replaces.When gives %s the value %q: use a bool, an integer or the name of a C++ constant", name, text)
		}
		o.conditions = append(o.conditions, condition{name, []string{text}})
	}
	return nil
}

// passedAt gives what a site passes for each parameter of their function, with any names that are known filled in.
func (o *op) passedAt(s *site, known map[string]string) map[string]string {
	passed := map[string]string{}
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

// takes says whether a call may meet the conditions, and whether it is sure to.
func (o *op) takes(passed map[string]string) (may, sure bool) {
	may, sure = true, true
	for _, c := range o.conditions {
		value, isLiteral := literal(passed[c.name])
		equal := slices.ContainsFunc(c.values, func(text string) bool { wanted, _ := literal(text); return wanted == value })
		_, wantsLiteral := literal(c.values[0])
		may, sure = may && (equal || !isLiteral || !wantsLiteral), sure && equal
	}
	return may, sure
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
