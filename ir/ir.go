package ir

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
)

// A Type is the kind of a value. Float and Int are the same 32 bits per lane
// and mix freely here; the difference only guides how they are printed.
type Type uint8

// The types.
const (
	None   Type = iota
	Float       // a vector
	Int         // a vector
	Cond        // one truth value per lane
	Scalar      // one uint32 on the scalar core; as a condition, true unless zero
)

// Vector reports whether values of the type live in vector registers.
func (t Type) Vector() bool { return t == Float || t == Int }

func (t Type) String() string { return [...]string{"none", "float", "int", "cond", "scalar"}[t] }

// A Value is one operation and its result.
type Value struct {
	ID   int // position in Body.Values
	Op   Op
	Type Type
	Args []*Value
	Aux  uint32 // see the Op

	// Stack holds the Go calls that made the value, innermost first.
	Stack []Frame
	// Name and Comment come from the author's source, and never affect instructions.
	Name, Comment string
	// Written is how the author put a constant or a test that the DSL had to recast. Only text shows it.
	Written Phrase
}

// A Phrase is text with a %s for the label of each argument. The arguments need not be in the body.
type Phrase struct {
	Format string
	Args   []*Value
}

// A Body computes one row.
type Body struct {
	Label  string   // names the branch; empty in a kernel that has none
	Guards []*Value // scalars that are all nonzero where this body applies
	Values []*Value // each after its arguments
	Result *Value
}

// A Program is a kernel for one chip and Dst format.
type Program struct {
	Name    string
	Pos     Pos
	Chip    *arch.Chip
	Dst     arch.Format
	Variant Variant
	Signature
	// Bodies are tried in order, and the first whose guards hold runs. The last has no guard.
	Bodies []*Body
	// RoundingPoints lists the named rounding points, in order of first use.
	RoundingPoints []string
	// Method holds the doc comments of the author's Go functions, callers first. Only text shows it.
	Method []string
}

// Append adds a value at the end of the body.
func (b *Body) Append(v *Value) *Value {
	v.ID = len(b.Values)
	b.Values = append(b.Values, v)
	return v
}

// Uses counts, by ID, how often each value is an argument, a guard or the result.
func (b *Body) Uses() []int {
	uses := make([]int, len(b.Values))
	for _, v := range b.Values {
		for _, arg := range v.Args {
			uses[arg.ID]++
		}
	}
	for _, guard := range b.Guards {
		uses[guard.ID]++
	}
	uses[b.Result.ID]++
	return uses
}

// Clone copies the program, so that a pass can change it.
func (p *Program) Clone() *Program {
	clone := *p
	clone.Bodies = nil
	for _, body := range p.Bodies {
		clone.Bodies = append(clone.Bodies, body.Clone())
	}
	return &clone
}

// Clone copies the body.
func (b *Body) Clone() *Body {
	clone := &Body{Label: b.Label}
	translate := func(values []*Value) []*Value {
		translated := make([]*Value, len(values))
		for i, v := range values {
			translated[i] = clone.Values[v.ID]
		}
		return translated
	}
	for _, v := range b.Values {
		copied := *v
		copied.Args = translate(v.Args)
		clone.Append(&copied)
	}
	clone.Guards = translate(b.Guards)
	clone.Result = clone.Values[b.Result.ID]
	return clone
}

// SameAs reports whether two values, each in its own body, are the same operation on the same positions.
func (v *Value) SameAs(other *Value) bool {
	return v.Op == other.Op && v.Aux == other.Aux && slices.EqualFunc(v.Args, other.Args, sameID)
}

func sameID(a, b *Value) bool { return a.ID == b.ID }

// SameCode reports whether two programs compute the same values in the same way.
func (p *Program) SameCode(other *Program) bool {
	return slices.EqualFunc(p.Bodies, other.Bodies, func(a, b *Body) bool {
		return slices.EqualFunc(a.Values, b.Values, (*Value).SameAs) && slices.EqualFunc(a.Guards, b.Guards, sameID) && sameID(a.Result, b.Result)
	})
}

// Code lists the body's operations, guards and result as numbers. Bodies with the same code compute the same.
func (b *Body) Code() (code []uint32) {
	refer := func(values ...*Value) {
		code = append(code, uint32(len(values)))
		for _, v := range values {
			code = append(code, uint32(v.ID))
		}
	}
	refer(b.Guards...)
	refer(b.Result)
	for _, v := range b.Values {
		code = append(code, uint32(v.Op), uint32(v.Type), v.Aux)
		refer(v.Args...)
	}
	return code
}

// HasLoop reports whether the body loops on the run-time scalar.
func (b *Body) HasLoop() bool {
	return slices.ContainsFunc(b.Values, func(v *Value) bool { return v.Op == Loop })
}
