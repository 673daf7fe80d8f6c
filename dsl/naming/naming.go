// Package naming gives IR values the variable names and comments of the Go
// source that made them. Names never affect instructions.
//
// Each value carries its call stack. Consecutive values from one statement form
// a run, and those of a run that are used after it are the statement's results:
// they take its variables' names, with a caller's overriding a helper's. Any
// other value is named after the result that it leads to, with a number, or if it
// leads only to a test, after its operand and operation. A step of Horner's rule
// is named after its table, and a constant keeps the spelling that the source has.
package naming

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sfpugen/sfpugen/ir"
)

// Apply fills in the program's Method, and the Name and Comment of its values. Within a body,
// names are distinct ASCII identifiers. Constants get none. It may be called for
// several programs at once.
func Apply(p *ir.Program, sources Sources) {
	l := &locator{sources: sources, files: map[string]index{}, seen: map[site][]uintptr{}}
	bodies := make([][]*entry, len(p.Bodies))
	var params []string
	for i, body := range p.Bodies {
		bodies[i] = entriesOf(body, l)
		for _, e := range bodies[i] {
			if params == nil && len(e.path) > 0 {
				params = e.path[0].function.params
			}
			for _, s := range e.path {
				if doc := s.function.doc; doc != "" && !slices.Contains(p.Method, doc) {
					p.Method = append(p.Method, doc)
				}
			}
		}
	}
	for i, entries := range bodies {
		nameRuns(entries, 0, map[*string]bool{})
		if result := entries[p.Bodies[i].Result.ID]; result.variable == "" {
			result.variable = "result"
		}
		for _, e := range entries {
			if e.stem == "" && len(e.path) > 0 && e.path[0].returns {
				e.stem = "result"
			}
		}
		nameOperands(entries, params)
		number(entries)
	}
}

// An entry is a value on its way to a name.
type entry struct {
	*ir.Value
	path    []*statement
	lastUse int
	// variable is the Go variable that holds the value. Without one, the name derives from stem.
	variable, stem string
}

func (e *entry) nameless() bool {
	return e.Op == ir.Const || e.Op == ir.ScalarConst || e.Type == ir.None
}

func entriesOf(body *ir.Body, l *locator) []*entry {
	entries := make([]*entry, len(body.Values))
	for i, v := range body.Values {
		entries[i] = &entry{Value: v, path: l.statements(v.Stack)}
		if v.Op == ir.Const || v.Op == ir.ScalarConst {
			l.spell(v)
		}
		for _, arg := range v.Args {
			entries[arg.ID].lastUse = i
		}
	}
	for _, v := range append([]*ir.Value{body.Result}, body.Guards...) {
		entries[v.ID].lastUse = len(entries)
	}
	return entries
}

// nameRuns names the runs at one depth of calls, each after the runs inside it.
func nameRuns(entries []*entry, depth int, attached map[*string]bool) {
	for len(entries) > 0 {
		if len(entries[0].path) <= depth {
			entries = entries[1:]
			continue
		}
		s, length := entries[0].path[depth], 1
		for length < len(entries) && len(entries[length].path) > depth && entries[length].path[depth] == s {
			length++
		}
		run := entries[:length]
		entries = entries[length:]

		nameRuns(run, depth+1, attached)
		results := resultsOf(run)
		s.bind(results, depth)
		s.bindLoop(run)
		s.derive(run)
		if s.comment != nil && !attached[s.comment] {
			attached[s.comment] = attach(*s.comment, slices.Concat(results, run))
		}
	}
}

func resultsOf(run []*entry) []*entry {
	last := run[len(run)-1]
	var results []*entry
	for _, e := range run {
		if e.lastUse > last.ID {
			results = append(results, e)
		}
	}
	if results == nil {
		return []*entry{last}
	}
	return results
}

func (s *statement) bind(results []*entry, depth int) {
	free := slices.Clone(s.targets)
	if s.tuple {
		// A helper need not compute its results in the order in which it returns them.
		results = slices.DeleteFunc(slices.Clone(results), func(e *entry) bool {
			for _, inner := range e.path[depth+1:] {
				if i, ok := inner.function.results[e.variable]; ok && i < len(free) && free[i] != "" {
					e.variable, free[i] = free[i], ""
					return true
				}
			}
			return false
		})
		free = slices.DeleteFunc(free, func(name string) bool { return name == "" })
	}
	// With more results than targets, they are a struct's fields or a slice's elements.
	if len(results) <= len(free) {
		for i, e := range results {
			e.variable = cmp.Or(free[i], e.variable)
		}
	}
}

func (s *statement) bindLoop(run []*entry) {
	names := s.loop
	for _, e := range run {
		if len(names) > 0 && (e.Op == ir.Loop || e.Op == ir.Phi) {
			e.variable, names = names[0], names[1:]
		} else if s.loop != nil && e.Op == ir.Exit && e.Args[0].ID >= run[0].ID {
			e.variable = run[e.Args[0].ID-run[0].ID].variable
		}
	}
}

func (s *statement) derive(run []*entry) {
	stem := cmp.Or(cmp.Or(s.targets...), s.stem)
	for _, e := range slices.Backward(run) {
		if e.variable != "" && slices.Contains(s.targets, e.variable) {
			stem = e.variable
		}
		e.stem = cmp.Or(e.stem, stem)
	}
}

// attach prefers a vector, since a condition has no line of its own in the text form.
func attach(comment string, candidates []*entry) bool {
	for _, vector := range []bool{true, false} {
		for _, e := range candidates {
			if e.Comment == "" && !e.nameless() && e.Type.Vector() == vector {
				e.Comment = comment
				return true
			}
		}
	}
	return false
}

func nameOperands(entries []*entry, params []string) {
	operands := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.Op != ir.Input && e.Op != ir.Param && e.Op != ir.InitArgument })
	for i, e := range operands {
		if e.variable = e.Name; len(params) == len(operands) {
			e.variable = cmp.Or(params[i], e.Name)
		}
	}
}

// number gives a variable's first value its plain name. Counting each stem apart
// keeps an edit from renaming the values of other variables.
func number(entries []*entry) {
	taken := map[string]bool{}
	for _, e := range entries {
		e.Name = ""
		if name := ascii(e.variable); !e.nameless() && name != "" && !taken[name] {
			e.Name, taken[name] = name, true
		}
	}
	counts := map[string]int{}
	for _, e := range entries {
		if e.nameless() {
			continue
		}
		stem := ascii(cmp.Or(e.variable, e.stem))
		if step := hornerStep(e); step != "" && e.variable == "" && !taken[step] {
			e.Name, taken[step] = step, true
			continue
		}
		if stem == "" || stem == testStem && e.variable == "" {
			stem = describe(e, entries)
			if !taken[stem] {
				e.Name, taken[stem] = stem, true
			}
		}
		counts[stem]++
		for e.Name == "" {
			if name := fmt.Sprintf("%s_%d", stem, counts[stem]); taken[name] {
				counts[stem]++
			} else {
				e.Name, taken[name] = name, true
			}
		}
	}
}

var coefficient = regexp.MustCompile(`^([A-Za-z]\w*)\[(\d+)\]$`)

// hornerStep names the sum of a table's terms from one coefficient up, as in cubic_from1.
func hornerStep(e *entry) string {
	if e.Op == ir.Mad {
		if parts := coefficient.FindStringSubmatch(e.Args[2].Written.Format); parts != nil {
			return parts[1] + "_from" + parts[2]
		}
	}
	return ""
}

// describe names a value that has no variable to take after: x_abs for the absolute value of x.
func describe(e *entry, entries []*entry) string {
	from := e
	for from.variable == "" {
		at := slices.IndexFunc(from.Args, func(arg *ir.Value) bool { return !entries[arg.ID].nameless() })
		if at < 0 {
			return e.Op.String()
		}
		from = entries[from.Args[at].ID]
	}
	return ascii(from.variable) + "_" + e.Op.String()
}

func ascii(name string) string {
	var spelled strings.Builder
	for _, r := range name {
		if r > unicode.MaxASCII {
			fmt.Fprintf(&spelled, "u%04x", r)
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}
