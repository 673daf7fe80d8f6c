package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir"
)

// A check is one instruction on the lane flags: a test, which narrows the
// enabled lanes, or, with no test, the complement of everything before it.
type check struct {
	test    *ir.Value
	negated bool
}

// A condition is the checks that leave enabled just the lanes where it holds.
type condition []check

var complement = check{}

func (c condition) complements() bool { return slices.Contains(c, complement) }

func (c condition) not() condition {
	switch last := len(c) - 1; {
	case last == 0:
		return condition{{c[0].test, !c[0].negated}}
	case c[last] == complement:
		return c[:last]
	}
	return append(slices.Clone(c), complement)
}

// and joins two conditions, of which at most one complements.
func (c condition) and(other condition) condition {
	if other.complements() {
		c, other = other, c
	}
	joined, settled := slices.Clone(c), 0
	for i, ch := range c {
		if ch == complement {
			settled = i
		}
	}
	for _, ch := range other {
		if !slices.Contains(joined[settled:], ch) {
			joined = append(joined, ch)
		}
	}
	return joined
}

// after returns the checks that lead to c from the flags of another condition, if there are any.
func (c condition) after(current condition) (condition, bool) {
	startsWith := func(prefix condition) bool {
		return len(prefix) <= len(c) && slices.Equal(c[:len(prefix)], prefix)
	}
	if startsWith(current) {
		return c[len(current):], true
	}
	if opposite := current.not(); startsWith(opposite) {
		return append(condition{complement}, c[len(opposite):]...), true
	}
	return nil, false
}

// conditions remembers the checks of each Cond value.
type conditions map[*ir.Value]condition

func (known conditions) of(v *ir.Value) condition {
	if known[v] == nil {
		switch v.Op {
		case ir.CondNot:
			known[v] = known.of(v.Args[0]).not()
		case ir.CondAnd:
			known[v] = known.of(v.Args[0]).and(known.of(v.Args[1]))
		default:
			known[v] = condition{{test: v}}
		}
	}
	return known[v]
}
