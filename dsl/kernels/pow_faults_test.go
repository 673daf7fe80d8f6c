package kernels_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// Each test here stands for one kind of fault that users of other pow kernels have met.

var (
	inf       = math.Inf(1)
	nan       = math.NaN()
	minusZero = math.Copysign(0, -1)
)

// A powTable lists operands that both formats hold, each with its result.
type powTable []sweep.Case

func (table *powTable) add(x, y, want float64) {
	*table = append(*table, sweep.Case{X: x, Y: y, Expected: &want, Line: len(*table) + 1})
}

func (table powTable) check(t *testing.T) {
	t.Helper()
	forEachPow(t, func(t *testing.T, pow sweep.Subject) { sweepPow(t, pow, sweep.Listed(t.Name(), table)) })
}

// everyBinade returns two bf16 numbers from each binade, from 2^lowest up.
func everyBinade(lowest int) (values []float64) {
	for e := lowest; e <= 127; e++ {
		values = append(values, math.Ldexp(1, e), math.Ldexp(0x1.fep0, e))
	}
	return values
}

func TestPowOfSmallIntegersIsExact(t *testing.T) {
	var table powTable
	for x := -16.0; x <= 16; x++ {
		for y, power := 1.0, x; y <= 16 && math.Abs(power) <= 256; y, power = y+1, power*x {
			table.add(x, y, power)
		}
	}
	table.check(t)
}

func TestPowOfLargeBasesIsAccurate(t *testing.T) {
	forEachPow(t, func(t *testing.T, pow sweep.Subject) {
		sweepPow(t, pow, sweep.Sampled(ulp.Domain{X: between(1e3, 1e9), Y: between(1, 4)}, 1<<16, 1))
	})
}

func TestPowNearOneIsAccurateForLargeExponents(t *testing.T) {
	forEachPow(t, func(t *testing.T, pow sweep.Subject) {
		step := 0x1p-24
		if pow.Format(0) == dsl.BF16 {
			step = 0x1p-8
		}
		var cases []sweep.Case
		for steps := -64.0; steps <= 64; steps++ {
			for y := 20.0; y < 200/step; y *= 1.37 {
				cases = append(cases, sweep.Case{X: 1 + steps*step, Y: y}, sweep.Case{X: 1 + steps*step, Y: -y})
			}
		}
		sweepPow(t, pow, sweep.Listed("bases beside 1", cases))
	})
}

func TestPowOverflowsAndUnderflowsWithoutWrapping(t *testing.T) {
	var table powTable
	for y := 64.0; y <= 256; y++ {
		table.add(4, y, inf)
		table.add(4, -y, 0)
		table.add(768, y/4, inf)
		table.add(0x1p-100, y/32, 0)
	}
	table.add(2, 127, 0x1p127)
	table.add(2, -126, 0x1p-126)
	table.check(t)
}

func TestPowKeepsTheSignOfAnOddPowerOutOfRange(t *testing.T) {
	var table powTable
	for odd := 65.0; odd < 256; odd += 2 {
		table.add(-4, odd, -inf)
		table.add(-4, -odd, minusZero)
		table.add(-4, odd+1, inf)
		table.add(-4, -odd-1, 0)
	}
	table.check(t)
}

func TestPowTakesHugeExponents(t *testing.T) {
	var table powTable
	for _, y := range append(everyBinade(17), inf) {
		for _, sign := range []float64{1, -1} {
			table.add(sign, y, 1)
			table.add(sign, -y, 1)
			table.add(sign*0x1.fep-1, y, 0)
			table.add(sign*0x1.fep-1, -y, inf)
			table.add(sign*7, y, inf)
			table.add(sign*7, -y, 0)
		}
	}
	table.check(t)
}

func TestPowTakesZeroAndInfinityForWhatTheyAre(t *testing.T) {
	var table powTable
	for _, y := range everyBinade(-126) {
		table.add(0, y, 0)
		table.add(0, -y, inf)
		table.add(0x1p-127, y, 0)
		table.add(inf, y, inf)
		table.add(inf, -y, 0)
	}
	table.check(t)
}

func TestPowOfMinusZeroHasASignOnlyForOddExponents(t *testing.T) {
	var table powTable
	for y := 0.25; y < 64; y += 0.25 {
		sign := 1.0
		if math.Mod(y, 2) == 1 {
			sign = -1
		}
		table.add(minusZero, y, sign*0)
		table.add(minusZero, -y, sign*inf)
		table.add(-inf, y, sign*inf)
		table.add(-inf, -y, sign*0)
	}
	table.check(t)
}

func TestPowKeepsNaN(t *testing.T) {
	var table powTable
	for _, other := range append(everyBinade(-126), inf) {
		for _, lost := range []float64{nan, math.Copysign(nan, -1)} {
			table.add(lost, other, nan)
			table.add(lost, -other, nan)
			table.add(-other, lost, nan)
			table.add(other*3, lost, nan)
			table.add(0, lost, nan)
		}
	}
	table.check(t)
}

func TestPowIsOneForABaseOfOneOrAnExponentOfZero(t *testing.T) {
	var table powTable
	for _, other := range append(everyBinade(-126), 0, inf, nan) {
		for _, zero := range []float64{0, minusZero, 0x1p-127} {
			table.add(other, zero, 1)
			table.add(-other, zero, 1)
		}
		table.add(1, other, 1)
		table.add(1, -other, 1)
	}
	table.check(t)
}

func TestPowTakesNegativeExponents(t *testing.T) {
	var table powTable
	for e := -7; e <= 7; e++ {
		for y := -0.5; y >= -8; y -= 0.5 {
			table.add(math.Ldexp(1, 2*e), y, math.Ldexp(1, int(2*y)*e))
		}
	}
	table.check(t)
}

// The test for an integer shifts y by its exponent, so every distance is tried.
func TestPowOfANegativeBaseFindsEveryFractionAndOddExponent(t *testing.T) {
	var cases []sweep.Case
	for e := -126; e <= 127; e++ {
		for bit := range 25 {
			y := math.Ldexp(1+math.Ldexp(1, -bit), e)
			cases = append(cases, sweep.Case{X: -1, Y: y}, sweep.Case{X: -1, Y: -y}, sweep.Case{X: -3, Y: y}, sweep.Case{X: minusZero, Y: y})
		}
	}
	forEachPow(t, func(t *testing.T, pow sweep.Subject) { sweepPow(t, pow, sweep.Listed("one bit of y at a time", cases)) })
}

// A rough y*log2(x) must not round across either end of the range.
func TestPowBesideTheEndsOfTheRange(t *testing.T) {
	var cases []sweep.Case
	for y := 1.0; y < 1e6; y *= 1.13 {
		for _, t := range []float64{128, -126} {
			for _, signed := range []float64{float64(float32(y)), -float64(float32(y))} {
				threshold := ulp.BitsOf(math.Exp2(t / signed))
				for x := threshold - 48; x <= threshold+48; x++ {
					cases = append(cases, sweep.Case{X: x.Float(), Y: signed})
				}
			}
		}
	}
	forEachPow(t, func(t *testing.T, pow sweep.Subject) {
		sweepPow(t, pow, sweep.Listed("powers near 2^128 and 2^-126", cases))
	})
}

// The true result lies just below 2^127, and the computed one above it, where numbers are twice as far apart.
func TestPowBesideAPowerOfTwo(t *testing.T) {
	cases := sweep.Listed("the worst pair known", []sweep.Case{{X: 0.9756852, Y: -3576.2175}})
	forEachPow(t, func(t *testing.T, pow sweep.Subject) { sweepPow(t, pow, cases) })
}
