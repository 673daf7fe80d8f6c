package chip

import (
	"regexp"

	"github.com/sfpugen/sfpugen/arch"
)

// A knownFailure is a set of tt-llk's tests that fail through no fault of our kernel.
// They must pass with testdata/mend_gate.py, and docs/testing-upstream.md lists them for a pull request's author.
type knownFailure struct {
	// tests and message are patterns for the tests' names and for what each must say.
	tests, message string
	count          int
}

func (f knownFailure) explains(o outcome) bool {
	return regexp.MustCompile(f.tests).MatchString(o.id) && regexp.MustCompile(f.message).MatchString(o.failure)
}

// needlessExcuse is for an op that upstream lets overflow on the largest fp16 numbers. The sweep fails when it no longer does.
func needlessExcuse(count int) knownFailure {
	return knownFailure{`in:Float16-out:Float16-approx:\w+-dest_acc:No`, `#58607 names disagrees with the golden any more`, count}
}

// limitAtMinusInfinity is for PyTorch's NaN there, which comes of multiplying infinity by 0. We give the limit, 0.
func limitAtMinusInfinity(count int) knownFailure {
	return knownFailure{`_edges\[`, `Assert against golden failed`, count}
}

// knownFailures is by chip and kernel.
var knownFailures = map[*arch.Chip]map[string][]knownFailure{
	arch.Blackhole: {"silu": {limitAtMinusInfinity(3)}, "gelu_tanh": {limitAtMinusInfinity(3)}, "mish": {limitAtMinusInfinity(3)}},
	arch.WormholeB0: {
		"silu":      {needlessExcuse(2), limitAtMinusInfinity(1)},
		"gelu_tanh": {needlessExcuse(2), limitAtMinusInfinity(6)},
		"mish":      {needlessExcuse(2), limitAtMinusInfinity(1)},
		"sqrt":      {{`in:Float32-out:Float16-approx:Yes-dest_acc:Yes`, `#57215 names disagrees with the golden any more`, 1}},
		"gelu": {
			needlessExcuse(1),
			// In a 16-bit Dst the golden value is PyTorch's, which is 0 from x = -5.5625 down. The true one there is -7.4e-8.
			{`in:(Float16_b|Float32|Bfp8_b|Bfp4_b)-out:(Float16_b|Float32)-approx:No-dest_acc:No`, `at flat index 160(32|76|77)\.`, 8},
			{`in:(Float16_b|Float32|Bfp8_b|Bfp4_b)-out:Bfp8_b-approx:No-dest_acc:No`, `^regressed: (12621|13089) ULP`, 4},
		},
	},
}
