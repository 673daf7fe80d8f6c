package pow

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
)

func TestAnUnknownCancels(t *testing.T) {
	var space Space
	x := space.Between(100, 128)
	if size := x.Plus(1, Exactly(383)).Plus(-1, x).Plus(-1, Exactly(383)).Size(); size > 1e-10 {
		t.Errorf("x + 383 - x - 383 may be %g", size)
	}
}

func TestRangesRoundOutward(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	exactly := func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
	for range 1000 {
		a, b := random.NormFloat64(), random.NormFloat64()
		lo, hi := Exactly(a).Times(Exactly(b)).Plus(1, Exactly(-(a * b))).Range()
		want := new(big.Rat).Mul(exactly(a), exactly(b))
		if want.Sub(want, exactly(a*b)); want.Cmp(exactly(lo)) < 0 || want.Cmp(exactly(hi)) > 0 {
			t.Fatalf("the rounding error of %g * %g lies outside [%g, %g]", a, b, lo, hi)
		}
	}
}

// operand has a random number of bits, and lies near a power of two a third of the time.
func operand(random *rand.Rand, exponent int) float64 {
	word := math.Float32bits(float32(math.Ldexp(1, exponent))) | random.Uint32()&0x807fffff
	switch random.IntN(6) {
	case 0:
		word |= 0x7ffff0
	case 1:
		word &^= 0x7ffff0
	}
	return float64(math.Float32frombits(word & (math.MaxUint32 << (random.IntN(3) * 11))))
}

func TestMadCoversTheChips(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	word := func(v float64) uint32 { return math.Float32bits(float32(v)) }
	for _, chip := range arch.Chips {
		exact := 0
		for i := range 200_000 {
			a, b, c := operand(random, 0), operand(random, 3), operand(random, random.IntN(20)-7)
			switch i % 8 {
			case 0:
				c = -float64(float32(a * b))
			case 1:
				a = 1
			case 2:
				c = 0
			}
			var space Space
			got := float64(math.Float32frombits(interp.Mad(chip, word(a), word(b), word(c))))
			f := space.Mad(chip, Multiply(Known(a), Known(b)), Known(c))
			lo, hi := f.Range()
			if got < lo || got > hi || f.Quantum > 0 && math.Mod(got, f.Quantum) != 0 {
				t.Fatalf("%x * %x + %x is %x on %s, and not a multiple of %x in [%x, %x]", a, b, c, got, chip, f.Quantum, lo, hi)
			}
			if lo, hi := Unrounded(chip, Multiply(Known(a), Known(b)), Known(c)).Range(); got < float64(float32(lo)) || got > float64(float32(hi)) {
				t.Fatalf("%x * %x + %x is %x on %s, which nothing in [%x, %x] rounds to", a, b, c, got, chip, lo, hi)
			}
			if space.used == 0 {
				exact++
			}
		}
		if exact < 10_000 {
			t.Errorf("only %d sums on %s were seen to be exact", exact, chip)
		}
	}
}
