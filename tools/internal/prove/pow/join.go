package pow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/prove/parts"
)

// An Outcome is the end of a proof.
type Outcome struct {
	// Gap says where the argument fails. If it is empty and Found has no breach, the claim is proved.
	Gap       string
	ProvedULP float64
	Budgets   []Budget
	Found     contract.Finding
}

// A Budget is the bound of one branch, in ULPs, and what each stage can add to it in the worst box.
// The stages do not all peak at the same result, so their sum is larger. Joint leaves out the pairs that are run instead.
type Budget struct {
	Branch      string  `json:"branch,omitempty"`
	Logarithm   float64 `json:"logarithm_ulp"`
	Product     float64 `json:"product_ulp"`
	Exponential float64 `json:"exponential_ulp"`
	Joint       float64 `json:"joint_ulp"`
}

// Join lists the part that joins the stages. It returns nil if some of their parts have not run.
func (p *Proof) Join(list *parts.List) *parts.Part[Outcome] {
	found, ready := p.shortcuts.Finding()
	for _, log := range p.logarithms {
		ready = ready && log.gather(p.xCells)
	}
	for _, b := range p.bodies {
		ready = ready && b.gatherTable()
	}
	if !ready {
		return nil
	}
	size := uint64(len(p.xCells) * len(p.yCells) * len(p.bodies))
	key, _ := p.claim.Key() // which is complete, as the reference is built in
	return parts.Add(list, &parts.Part[Outcome]{Key: store.KeyOf("join", key), Size: size, Run: func(ctx context.Context, done *atomic.Uint64) Outcome {
		p.done = done
		o := Outcome{Found: found}
		if err := p.join(ctx, &o); err != nil {
			o.Gap = err.Error()
		}
		return o
	}})
}

func (p *Proof) join(ctx context.Context, o *Outcome) error {
	if err := p.compareWithInterpreter(); err != nil {
		return err
	}
	for _, b := range p.bodies {
		if err := p.joinBody(ctx, b, o); err != nil {
			if failed, ok := errors.AsType[*boxError](err); ok {
				o.Found.Add(p.try(ctx, failed.corners()))
			}
			return fmt.Errorf("%v%w", b, err)
		}
	}
	o.Found.Add(p.try(ctx, exactAtThresholds(p.claim.Routine.Program.Dst)))
	// The pairs that were tried are a part of the proof: the argument leaves some of them out.
	o.ProvedULP = max(o.ProvedULP, o.Found.MaxULP)
	switch bound := p.claim.Bound; {
	case o.ProvedULP > bound.MaxULP:
		return fmt.Errorf("the stages give only %s ULP", sweep.ErrorText(o.ProvedULP))
	case o.ProvedULP > thresholdNeighbours:
		return fmt.Errorf("the thresholds are proved only for an error below %d ULP", thresholdNeighbours)
	case bound.Exact && o.ProvedULP >= 1:
		return errors.New("exact results follow only from an error below 1 ULP")
	}
	return nil
}

func (p *Proof) joinBody(ctx context.Context, b *body, o *Outcome) error {
	if b.tableParts != nil && b.table == nil {
		return errors.New("the exponential's results are too scattered to list")
	}
	n, err := p.checkBoxes(ctx, b)
	if err != nil || n.argumentError == 0 {
		return err
	}
	perULP := math.Ldexp(math.Ln2, p.claim.Routine.Program.Dst.Precision())
	budget := Budget{Branch: b.Label, Logarithm: n.logError * perULP, Product: (n.argumentError - n.logError) * perULP}
	o.Found.Add(p.try(ctx, p.witnesses(ctx, &n.worst)))
	if b.tail != nil {
		err = p.joinDouble(ctx, b, n, &budget, &o.Found)
	} else if budget.Exponential, err = p.tableError(b, 0); err == nil {
		budget.Joint, err = p.tableError(b, n.argumentError)
	}
	if err == nil {
		o.Budgets, o.ProvedULP = append(o.Budgets, budget), max(o.ProvedULP, budget.Joint)
	}
	return err
}

// joinDouble adds the last rounding to the error d of the unrounded significand.
func (p *Proof) joinDouble(ctx context.Context, b *body, n *needs, budget *Budget, found *contract.Finding) error {
	if n.argumentError > mostArgumentError {
		return fmt.Errorf("the logarithm and the product may add %.0f and %.0f ULP", budget.Logarithm, budget.Product)
	}
	e, err := analyse(p.program.Chip, b, n.tail)
	if err != nil {
		return err
	}
	budget.Exponential, budget.Joint = e.at(0)+0.5, e.at(n.argumentError)+0.5
	if p.program.Chip.IEEESpecials && n.flushError > 0 {
		// This chip rounds the number just below 2^-126 up. The true one may lie d + 1.5 of the smaller ULPs lower.
		budget.Joint = max(budget.Joint, (e.besideOne.at(n.flushError)+1.5)/2)
	}
	// A true value just below a power of two may be computed above it, where numbers are twice as far
	// apart. If d can reach 1, rounding then adds up to 1. Where |t| is large, those pairs are tried instead.
	if d := e.besidePower.at(n.smallError); d >= 1 {
		budget.Joint = max(budget.Joint, d+1)
	}
	budget.Joint = Up(budget.Joint)
	harmless := e.besidePower.reach(max(1, budget.Joint-1))
	for i := 0; i < len(p.xCells) && budget.Joint <= p.claim.Bound.MaxULP; i++ {
		if n.largeError[i] > harmless {
			pairs, err := p.besidePowers(ctx, b.log, i, (harmless-n.largeRest[i])/beyondT, e.besidePower.at(n.largeError[i]))
			if err != nil {
				return err
			}
			found.Add(p.try(ctx, pairs))
		}
	}
	return nil
}
