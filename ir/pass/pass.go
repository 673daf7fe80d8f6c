// Package pass holds the passes that turn a body of the IR into instructions for one chip. No pass changes a result bit.
//
// Each takes an Attempt one step further. The pipeline in dsl/compile lists them in order.
package pass

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// A Style is one way to compile a body. Several are tried, and the quickest that fits is kept.
type Style struct {
	Rows int // interleaved in one trip of the row loop
	// Setup computes what depends only on the scalars once, before the row loop.
	Setup bool
	// Plain gives each Select a region of its own with nothing folded in, which needs the fewest registers.
	Plain bool
	Seed  uint64 // of the scheduler
}

// An Attempt is one body of a routine on its way through the passes, in one style.
type Attempt struct {
	Routine *asm.Routine
	Style
	// Body has its own copy of the IR from the start, and its lines from Schedule on.
	Body *asm.Body
	Estimate
	// Schedule fills in Outcomes. Given them as Earlier, it comes to the same lines without a search.
	Earlier, Outcomes []Outcome
	// Err is why the attempt cannot go on.
	Err error

	plan    *plan     // from Select on
	lowered *lowering // from Lower on
}

// NewAttempt starts on a body.
func NewAttempt(r *asm.Routine, body *ir.Body, style Style) *Attempt {
	return &Attempt{Routine: r, Style: style, Body: &asm.Body{IR: body.Clone(), Interleave: style.Rows, Budget: r.Budget}}
}

// Verify checks that the passes so far have left sound IR.
func Verify(a *Attempt) { a.Err = a.Routine.Program.VerifyBody(a.Body.IR) }

// HoldBack sets the body's budget: the routine's, less what the dialect's compiler needs for itself.
func HoldBack(a *Attempt) {
	r, body := a.Routine, a.Body
	if r.Budget < arch.Registers {
		body.HeldBack = []string{r.HeldBack}
	}
	at := slices.IndexFunc(body.IR.Values, func(v *ir.Value) bool { return v.Op == ir.Loop || v.Op == ir.Select && v.Args[0].Type == ir.Scalar })
	if margin := min(body.Budget-1, r.Dialect.Abilities().Margin); at >= 0 && margin > 0 {
		body.Budget -= margin
		body.HeldBack = append(body.HeldBack, fmt.Sprintf("the compiler of the %s dialect needs %d for its own copies at the scalar If or Loop of %s",
			r.Dialect, margin, body.IR.Values[at].Pos()))
	}
}
