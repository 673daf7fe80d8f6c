package install

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// keepsState picks the ops that a neighbour in the same function could upset, or be upset by: the
// compiler decides which replay slots to use, and which constants to load, for a function as a whole.
func (b *rig) keepsState(op int) bool {
	o := b.alone[op]
	return o.Writes.Replay|o.Reads.Replay != 0 || o.Reads.Registers&bench.Programmable != 0
}

// compareInOneFunction compiles each sequence whole, as a fused kernel is. If it was right so before the install, it must be right after.
func compareInOneFunction(t *testing.T, before, after *rig, ops []bench.Op, sequences [][]step) {
	count := 24
	if *allPairs {
		count = 400
	}
	recorded := func(steps []step) bool { // a recording that outlasts its call is the likeliest thing to go wrong
		return slices.ContainsFunc(steps, func(s step) bool { return before.alone[s.op].Reads.Replay != 0 })
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(sequences), func(i, j int) { sequences[i], sequences[j] = sequences[j], sequences[i] })
	likely := slices.DeleteFunc(slices.Clone(sequences), func(steps []step) bool { return !recorded(steps) })
	sequences = slices.Concat(likely[:min(len(likely), count/2)], sequences)[:count]

	var fused []bench.Op
	for _, steps := range sequences {
		var code strings.Builder
		for _, s := range steps {
			if s.call { // the last two calls each get tiles of their own
				code.WriteString("{ constexpr std::uint32_t in0 = " + []string{"0", "3"}[min(1, strings.Count(code.String(), "in0 ="))] +
					", in1 = in0 + 1, in2 = in0 + 2, out = in0; " + ops[s.op].Call + "; }")
			} else {
				code.WriteString(ops[s.op].Init + ";")
			}
		}
		fused = append(fused, bench.Op{Call: code.String()})
	}
	for _, op := range ops {
		fused = append(fused, bench.Op{Include: op.Include})
	}
	fused = slices.Compact(fused)
	was, is, tried := before.rightWhole(t, fused, sequences), after.rightWhole(t, fused, sequences), 0
	for i, steps := range sequences {
		if was[i] {
			if tried++; !is[i] {
				t.Errorf("in one function, this was right, and no longer is: %s", spellSteps(ops, steps))
			}
		}
	}
	if t.Logf("%d sequences were right in one function", tried); tried < count/2 {
		t.Errorf("only %d of %d sequences could be tried in one function", tried, count)
	}
}

// rightWhole says of each sequence whether its calls give what they give alone.
func (b *rig) rightWhole(t *testing.T, fused []bench.Op, sequences [][]step) (right []bool) {
	compiled, err := b.build.Compile(t.Context(), fused...)
	if err != nil {
		t.Fatal(err)
	}
	for i, steps := range sequences {
		m := bench.NewMachine(b.build.Chip, b.build.Dst, arch.Lanes)
		for tile := range 2 * len(b.operands) {
			m.SetTile(tile, b.operands[tile%len(b.operands)])
		}
		_, err := m.Call(compiled[i], bench.ArgsFor())
		right = append(right, err == nil)
		for n, s := range slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return !s.call }) {
			right[i] = right[i] && slices.Equal(m.Tile(n*len(b.operands)), b.alone[s.op].results)
		}
	}
	return right
}
