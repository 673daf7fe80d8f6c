package install

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// This file asks whether an op will still compute what it did. Each check returns what would change, or "".

// uncovered looks for a bound on every input of the call. Bounds on ranges cannot add up to that, as no range holds NaN.
func (c Call) uncovered() string {
	subject, operands := c.Routine().Subject(), len(c.of.decl.Signature().Operands)
	if subject.Reference == nil {
		return "it has no Contract.Reference, so nothing says what it computes"
	}
	narrow := ""
	for _, bound := range subject.Promises() {
		domain := bound.Domain()
		for i, scalar := range c.of.scalars { // the kernel may take only some values of a scalar
			covered := domain.Of(operands + i)
			outside := func(word uint32) bool { return !covered.Range.Contains(ulp.Value(subject.Numbers()[operands+i], word)) }
			if taken := c.of.when.words(scalar.Name); taken != nil && !slices.ContainsFunc(taken, outside) {
				*covered = ulp.Values{}
			}
		}
		if bound.LimitsError() && domain.All() {
			return ""
		} else if bound.LimitsError() {
			narrow = cmp.Or(narrow, domain.String())
		}
	}
	if narrow == "" {
		return fmt.Sprintf("it takes the calls of %s in %s, for which its contract has no bound", c.of.theirs.Name, c.dst)
	}
	return fmt.Sprintf("it takes every input of %s in %s, and its contract has no bound on them all, only on such as %s", c.of.theirs.Name, c.dst, narrow)
}

// ordinary returns operands on which even tt-metal's roughest approximations show which function they are.
func (c Call) ordinary() (operands [][]uint32) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, number := range c.of.decl.Signature().Operands {
		words := make([]uint32, arch.Lanes*bench.TileRows)
		for lane := range words {
			if words[lane] = random.Uint32N(32); number == ir.Real {
				words[lane] = ulp.Word(number, (2*random.Float64()-1)*[]float64{1, 4, 4, 4}[lane%4]) & c.dst.Mask()
			}
		}
		operands = append(operands, words)
	}
	return operands
}

// scalarSets lists values to try. Ops such as softplus must be passed a number and then its reciprocal.
func (c Call) scalarSets() [][]uint32 {
	signature := c.of.decl.Signature()
	plain := c.Admitted(bench.PlainScalars(signature))
	if len(plain) < 2 || signature.Scalars[0] != ir.Real || signature.Scalars[1] != ir.Real {
		return [][]uint32{plain}
	}
	paired := slices.Clone(plain)
	paired[1] = math.Float32bits(1 / math.Float32frombits(plain[0]))
	return [][]uint32{c.Admitted(paired), plain}
}

// otherFunction compares the kernel's reference with what tt-metal's op gives.
func (c Call) otherFunction(theirs *bench.Kernel) (change string) {
	subject, operands := c.Routine().Subject(), c.ordinary()
	for _, scalars := range c.scalarSets() {
		words, err := theirs.Results(subject.Signature, operands, scalars)
		if err != nil || subject.Reference == nil {
			return ""
		}
		inputs, exact := slices.AppendSeq(slices.Clone(operands), slices.Chunk(scalars, 1)), make([]float64, len(words))
		// gaps gives each lane's distance from a reference, in ascending order, where 1 is far even for a rough approximation.
		gaps := func(reference ulp.Reference) (sorted []float64) {
			subject := subject
			subject.Reference = reference
			subject.Exact(inputs, exact)
			for lane, want := range exact {
				if gap := math.Abs(ulp.Value(subject.Signature.Result, words[lane])-want) / (0.03 + 0.1*math.Abs(want)); !math.IsNaN(want) && !math.IsInf(want, 0) {
					sorted = append(sorted, gap)
				}
			}
			slices.SortFunc(sorted, func(a, b float64) int { return -cmp.Compare(-a, -b) }) // NaN last
			return sorted
		}
		ours := gaps(subject.Reference)
		if len(ours) == 0 {
			continue
		}
		typical := len(ours) * 3 / 4
		if !(ours[typical] <= 1) {
			change = fmt.Sprintf("its reference is not the function that %s approximates: they are far apart on over a quarter of ordinary inputs", c.open().Call)
			continue
		}
		for _, name := range ulp.Functions() { // such as gelu and its tanh form, which are never far apart
			if known := ulp.Function(name); len(inputs) == 1 && subject.Signature.Result == ir.Real && ulp.Resolve(known, 1).Inputs == 1 {
				if other := gaps(known); len(other) == len(ours) && 30*other[typical] < ours[typical] {
					return fmt.Sprintf("its reference is not the function that %s approximates, which is far nearer to %s", c.open().Call, name)
				}
			}
		}
		return ""
	}
	return change
}

// lostArguments gives tt-metal's op another value for each number that the kernel is not passed, and sees whether that matters.
func (p *Plan) lostArguments(ctx context.Context, setting Setting, calls []Call) (map[*op]string, error) {
	const other = "(0x40004000)" // about 2, both as an fp32 and as a bf16
	var ops []bench.Op
	var varied []Call
	var names []string
	for _, c := range calls {
		if c.site == nil {
			continue
		}
		for part, f := range []*cpp.Function{c.wrapper, cmp.Or(c.init, &cpp.Function{})} {
			for _, param := range slices.Concat(f.Template, f.Params) {
				var given [2]map[string]string
				given[0], given[1] = c.arguments(bench.ParamNames(len(c.of.decl.Signature().Scalars)))
				number := plainType(param.Type) == "int" || param.Type == "float"
				if number && given[part][param.Name] == "" && role(param.Name) == "" && !slices.Contains(c.tiles, param.Name) {
					if given[part][param.Name] = other; param.Type != "float" {
						given[part][param.Name] = param.Type + other
					}
					ops, varied, names = append(ops, c.op(given[0], given[1])), append(varied, c), append(names, param.Name+" of "+f.Name)
				}
			}
		}
	}
	kernels, err := p.build(setting, p.tree.originals()).CompileEach(ctx, ops...)
	lost := map[*op]string{}
	for i, k := range kernels {
		if c := varied[i]; !c.sameResults(k, p.before[setting][c.open()]) {
			lost[c.of] = fmt.Sprintf("it would lose the argument %s, on which the result of %s depends", names[i], c.open().Call)
		}
	}
	return lost, err
}

// sameResults also holds if either cannot be run.
func (c Call) sameResults(a, b *bench.Kernel) bool {
	signature, scalars := c.of.decl.Signature(), c.scalarSets()[0]
	first, errA := a.Results(signature, c.ordinary(), scalars)
	second, errB := b.Results(signature, c.ordinary(), scalars)
	return errA != nil || errB != nil || slices.Equal(first, second)
}

// differs notes a way in which an op would no longer compute what it did.
func (p *Plan) differs(k *dsl.Kernel, how string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if text := kernelError(k, "%s", how).Error(); how != "" && !slices.Contains(p.Differences, text) {
		p.Differences = append(p.Differences, text)
	}
}
