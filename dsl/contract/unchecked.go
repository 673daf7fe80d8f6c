package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// unchecked says what the contract leaves open about a routine, in words that are the same for each chip if the gap is.
func unchecked(r *compile.Routine, f flow) (gaps []string) {
	id, kernel := r.ID(), r.Kernel
	add := func(format string, args ...any) { gaps = append(gaps, fmt.Sprintf(format, args...)) }
	concerns := func(b dsl.CycleBudget) bool { return b.Concerns(id) }
	if slices.ContainsFunc(kernel.Contract.Cycles, concerns) && r.Limits() == nil {
		add("%s: cycles on %s, for which it has no budget", id.Name(), id.Chip)
	}
	if kernel.Contract.Reference == nil {
		add("%s: accuracy, as it has no Reference", id.Kernel)
		return gaps
	}
	where := strings.TrimSuffix(fmt.Sprintf("%s in %s, %s", id.Kernel, id.Dst, id.Variant), ", ")
	var domains []string
	for _, bound := range r.Subject().Promises() {
		if bound.LimitsError() {
			domains = append(domains, bound.Domain().String())
		}
	}
	switch {
	case domains == nil:
		add("%s: accuracy, as no Bound is for it", where)
	case !slices.Contains(domains, ulp.Domain{}.String()):
		add("%s: accuracy outside %s", where, strings.Join(slices.Compact(domains), " and outside "))
	case f.long && f.endless == nil:
		add("%s: scalars for which its loops make more than %s trips", id.Kernel, count(sweep.MostTrips))
	case r.Program.Result == ir.Real && slices.Contains(r.Program.Scalars, ir.Uint32):
		add("%s: counts above 2^24", id.Kernel)
	}
	return gaps
}
