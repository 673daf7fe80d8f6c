package bench

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Replaces returns nil if the kernel, in every layout that its call can take, gives a routine's bits with no
// hazard, and keeps the rule InPlaceOf the tree's own op. If theirs cannot be run, there is only the rule Shipped.
func (k *Kernel) Replaces(theirs *Kernel, routine *compile.Routine, scalars []uint32) error {
	const lanes = 4 * TileRows * arch.Lanes
	signature, evaluate := routine.Program.Signature, routine.Subject().NewEvaluator()
	ours, err := k.Stream(ArgsFor(scalars...))
	if err != nil {
		return fmt.Errorf("it cannot be run: %w", err)
	}
	t := Trial{Signature: signature, Rule: Shipped(ours), Scalars: scalars, Want: make([]uint32, lanes)}
	if stream, err := theirs.Stream(ArgsFor(scalars...)); err == nil {
		t.Rule = InPlaceOf(stream)
	}
	operands := MadeUp(signature, k.Dst, lanes)
	for _, t.Layout = range k.layouts(signature) {
		t.Operands = t.Layout.Seen(operands)
		if err := evaluate(t.Inputs(), t.Want); err != nil {
			return err
		}
		o, err := k.Try(t)
		if err != nil {
			return fmt.Errorf("it cannot be run: %w", err)
		}
		if fault := o.fault(t, "the interpreter"); fault != "" {
			return fmt.Errorf("with %s: %s", t.Layout, fault)
		}
	}
	return nil
}

// Results runs the kernel in the usual layout, and judges nothing.
func (k *Kernel) Results(signature ir.Signature, operands [][]uint32, scalars []uint32) ([]uint32, error) {
	results := make([]uint32, len(operands[0]))
	return results, k.Job(signature).NewEvaluator()(Trial{Operands: operands, Scalars: scalars}.Inputs(), results)
}

// Audit is for code that has no routine to be compared with. It holds the kernel to a rule, and wants the results of its
// usual call from every layout that it can take, and from other builds of it. It returns the first fault, with which
// the code can still be measured. The error is for code that cannot be. Builds that cannot be run are left out.
func (k *Kernel) Audit(signature ir.Signature, scalars []uint32, rule func(own Stream) Rule, others ...*Kernel) (fault string, err error) {
	try := func(k *Kernel, t Trial) (Outcome, error) {
		own, err := k.Stream(t.Args())
		if err != nil {
			return Outcome{}, err
		}
		t.Rule = rule(own)
		return k.Try(t)
	}
	operands := MadeUp(signature, k.Dst, arch.RowsPerCall*arch.Lanes)
	t := Trial{Signature: signature, Layout: Usual(len(operands)), Operands: operands, Scalars: scalars}
	usual, err := try(k, t)
	if err != nil {
		return "", err
	}
	if usual.Stored == 0 || usual.Stored < k.Rows && usual.State == "" {
		return "", fmt.Errorf("the call stores nothing in row %d of tile 0: it must store the results of %d rows there", usual.Stored, k.Rows)
	}
	if usual.Wrong != nil {
		usual.State = cmp.Or(usual.State, "a second call gives other results than the first: it overwrites a register that it needs from the init, or reads one that nothing set")
	}
	fault = usual.fault(t, "")
	for _, build := range append([]*Kernel{k}, others...) {
		for _, t.Layout = range build.layouts(signature) {
			t.Operands = t.Layout.Seen(operands)
			if t.Want, err = k.Results(signature, t.Operands, scalars); err != nil || fault != "" {
				return fault, err
			}
			if o, err := try(build, t); err == nil {
				if fault = o.fault(t, "the usual call"); fault != "" {
					return fmt.Sprintf("with N = %d, %s: %s", build.Rows, t.Layout, fault), nil
				}
			}
		}
	}
	return fault, nil
}

// fault puts the worst that a trial found into words, or returns "". source is what gave its Want.
func (o Outcome) fault(t Trial, source string) string {
	if hazards := o.Hazards(); len(hazards) > 0 {
		return hazards[0] + ", so the chip may give other results"
	}
	if o.State != "" || o.Wrong == nil {
		return o.State
	}
	input, result := ulp.PointOf(t.Inputs(), o.Wrong.Input).Flags(t.Signature.Inputs()), t.Signature.Result
	return fmt.Sprintf("the call gives %s at %s, where %s gives %s", ulp.Text(result, o.Wrong.Got), strings.Join(input, " "), source, ulp.Text(result, o.Wrong.Want))
}

// Inputs is the operands and then the scalars, as an evaluator takes them.
func (t Trial) Inputs() [][]uint32 {
	return slices.AppendSeq(slices.Clone(t.Operands), slices.Chunk(t.Scalars, 1))
}

// Tame says which of MadeUp's lanes hold operands near 1, on which any op is well behaved.
func Tame(lane int) bool { return lane%4 == 0 }

// MadeUp returns operands of every kind, the same each time: tame, ordinary, special and random bits.
func MadeUp(signature ir.Signature, dst arch.Format, lanes int) (operands [][]uint32) {
	random := rand.New(rand.NewPCG(1, 1))
	specials := []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, number := range signature.Operands {
		words := make([]uint32, lanes)
		for lane := range words {
			values := [...]float64{1 + random.Float64(), 40*random.Float64() - 20, specials[random.IntN(len(specials))]}
			switch words[lane] = random.Uint32() >> (32 - number.Width()); {
			case number != ir.Real && Tame(lane):
				words[lane] %= 32
			case number == ir.Real && lane%4 < len(values):
				words[lane] = math.Float32bits(float32(values[lane%4]))
			}
			if number == ir.Real {
				words[lane] &= dst.Mask()
			}
		}
		operands = append(operands, words)
	}
	return operands
}
