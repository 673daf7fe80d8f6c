package prove

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/prove/pow"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// A Report has a verdict for each bound of each routine.
type Report struct {
	Version  int        `json:"version"`
	OK       bool       `json:"ok"` // no verdict is Failed
	Verdicts []*Verdict `json:"bounds"`
	// Ran and Reused count the parts of the work that this run did, and those that earlier runs had done.
	Ran    int `json:"parts_run"`
	Reused int `json:"parts_reused"`
}

// A Status says what is known of a bound.
type Status string

// The statuses.
const (
	Exhausted Status = "exhausted"  // it holds on every input, each of which was tried
	Staged    Status = "staged"     // it holds on every input, by an argument that joins exhausted stages
	Unproved  Status = "not proved" // no method here applies
	Pending   Status = "pending"    // other shards have parts of it
	Failed    Status = "failed"     // an input breaks it, or the argument does not reach it
)

// A Verdict is what is known of one bound of one routine.
type Verdict struct {
	Kernel   string     `json:"kernel"`
	Function string     `json:"function,omitempty"`
	Chip     string     `json:"chip"`
	Dst      string     `json:"dst"`
	Variant  ir.Variant `json:"variant,omitempty"`
	Domain   string     `json:"domain,omitempty"`
	Promise  string     `json:"promise,omitempty"`

	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"` // why it is Unproved or Failed
	// No error exceeds ProvedULP, if the bound was proved. FoundULP is the largest one seen, at Worst.
	ProvedULP float64 `json:"proved_ulp,omitempty"`
	FoundULP  float64 `json:"found_ulp"`
	Worst     string  `json:"worst,omitempty"`
	Inputs    uint64  `json:"inputs,omitempty"` // of an Exhausted bound
	// Stages has the error budget of each branch, in a proof by stages.
	Stages []pow.Budget `json:"stages,omitempty"`

	routine *compile.Routine
	inULPs  bool // false if the bound has another measure, or there is none
}

func (r *Report) add(routine *compile.Routine) *Verdict {
	id := routine.ID()
	v := &Verdict{Kernel: id.Kernel, Function: id.Function, Chip: id.Chip.Name, Dst: id.Dst.String(), Variant: id.Variant, Status: Pending, routine: routine}
	r.Verdicts = append(r.Verdicts, v)
	return v
}

func (r *Report) addClaim(c contract.Claim) *Verdict {
	v, b := r.add(c.Routine), c.Bound
	v.Domain, v.Promise, v.inULPs = b.Domain().String(), b.Promise(), b.LimitsError() && b.MaxAbs+b.MaxRel == 0
	if c.Wide {
		v.Domain += ", in fp32"
	}
	return v
}

func (v *Verdict) settle(status Status, reason string) { v.Status, v.Reason = status, reason }

// note takes in what some inputs showed, and reports whether they refute the bound.
func (v *Verdict) note(found contract.Finding) (refuted bool) {
	if found.MaxULP > v.FoundULP {
		v.FoundULP, v.Worst = found.MaxULP, found.Worst
	}
	if found.Breaches != nil {
		v.settle(Failed, found.Breaches[0].Example)
	}
	return found.Breaches != nil
}

func (r *Report) count(status Status) (n int) {
	for _, v := range r.Verdicts {
		if v.Status == status {
			n++
		}
	}
	return n
}

// Failures returns an error, at its kernel's declaration, for each bound that failed.
func (r *Report) Failures() (failures []error) {
	for _, v := range r.Verdicts {
		if v.Status == Failed {
			failures = append(failures, ir.Errorf(v.routine.Kernel.Pos, "%v: the bound (%s; %s) fails: %s", v.routine.ID(), v.Promise, v.Domain, v.Reason))
		}
	}
	return failures
}

// Text is a table of the verdicts, and a line that counts them.
func (r *Report) Text() string {
	t := table.New("routine", "chip", "dst", "variant", "domain", "promise", "proved", "found", "status")
	for _, v := range r.Verdicts {
		proved, found, status := "", table.ULP(v.FoundULP), string(v.Status)
		switch v.Status {
		case Exhausted:
			proved, status = found, fmt.Sprintf("exhausted, %s inputs", table.Count(v.Inputs))
		case Staged:
			proved = table.ULP(math.Ceil(1000*v.ProvedULP) / 1000)
		case Unproved:
			status += ": " + v.Reason
		}
		if !v.inULPs {
			proved, found = "", ""
		}
		t.Add(cmp.Or(v.Function, v.Kernel), v.Chip, v.Dst, string(v.Variant), v.Domain, v.Promise, proved, found, status)
	}
	counts := []string{fmt.Sprintf("%d of %d bounds proved", r.count(Exhausted)+r.count(Staged), len(r.Verdicts))}
	for _, status := range []Status{Failed, Unproved, Pending} {
		if n := r.count(status); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	return fmt.Sprintf("%s\nErrors are in ULPs. %s; %d parts run, %d reused\n", t.Text(), strings.Join(counts, ", "), r.Ran, r.Reused)
}
