package kerneltest_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kerneltest"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

var promises = Contract{Reference: ulp.Func1(math.Abs), Accuracy: []Bound{{Dst: BF16, Exact: true}}}

func TestARightKernelPasses(t *testing.T) {
	kerneltest.Check(t, Define(Kernel{Name: "right", Body: Abs, Contract: promises}))
}

// A recorder keeps the errors of a test that is meant to fail.
type recorder struct {
	testing.TB
	errors strings.Builder
}

func (r *recorder) Error(args ...any) { fmt.Fprintln(&r.errors, args...) }

func TestEveryKernelsFailuresAreReportedAtItsLine(t *testing.T) {
	r := &recorder{TB: t}
	kerneltest.Check(r,
		Define(Kernel{Name: "panics", Body: func(Float) Float { panic("oops") }}),
		Define(Kernel{Name: "wrong", Body: Neg, Contract: promises}))
	for _, want := range []string{"oops", "kernel wrong on wormhole_b0, bf16: wrong sign", "kernel wrong on blackhole, bf16: wrong sign"} {
		if !regexp.MustCompile(`kerneltest_test.go:\d+: .*` + want).MatchString(r.errors.String()) {
			t.Errorf("no %q in:\n%s", want, &r.errors)
		}
	}
}
