// Package change works out what an edit does to kernels: to their figures, and to the bits of their results.
//
// The earlier revision is another program. It is sent the inputs, so both sides
// see the same ones, and it answers with a [Snapshot].
package change

import (
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/report"
)

const version = 1

// A Trial is the inputs for one routine, on any chip.
// The earlier revision may be an older sfpugen, so what is sent to it can gain fields, but not change them.
type Trial struct {
	Shape      uint8  // which of firstSignatures the routine has, if any
	Signature  string // as signatureOf spells it
	Calls      []Call
	Exhaustive bool

	signature ir.Signature
}

// firstSignatures are those that the first release knows, in the order in which it numbers them.
var firstSignatures = []string{"[float] [] float", "[float float] [] float", "[float] [float] float", "[float] [uint32] float"}

func signatureOf(p *ir.Program) string { return fmt.Sprint(p.Operands, " ", p.Scalars, " ", p.Result) }

// A Call is a batch of inputs.
type Call struct {
	X, Y []uint32
	More [][]uint32
}

func (c Call) batch() [][]uint32 {
	if c.Y == nil {
		return [][]uint32{c.X}
	}
	return append([][]uint32{c.X, c.Y}, c.More...)
}

// Trials holds a Trial by routine, with no Chip.
type Trials map[report.Routine]Trial

func anyChip(r report.Routine) report.Routine {
	r.Chip = ""
	return r
}

// A Snapshot is what one revision's kernels are like.
type Snapshot struct {
	Report report.Report
	Runs   map[report.Routine]Run
}

// A Run is a routine's answers to its Trial.
type Run struct {
	// Operations identifies the routine's IR. Two with the same one agree on every input.
	Operations [sha256.Size]byte
	Results    []uint32
}

// NewTrials picks about n inputs for each routine: edges, and samples of all inputs and of each bound's domain.
func NewTrials(routines []*compile.Routine, n uint64) (Trials, error) {
	trials := Trials{}
	for _, r := range routines {
		key := anyChip(report.Name(r.ID()))
		if _, done := trials[key]; done {
			continue
		}
		s, trial := r.Subject(), Trial{Signature: signatureOf(r.Program), signature: r.Program.Signature}
		trial.Shape = uint8(slices.Index(firstSignatures, trial.Signature))
		size, err := ulp.Exhaustive(ulp.Domain{}).Size(s)
		trial.Exhaustive = err == nil && size <= n
		domains := []ulp.Domain{{}}
		for _, bound := range s.Promises() {
			if !trial.Exhaustive && !bound.Domain().All() {
				domains = append(domains, bound.Domain())
			}
		}
		for i, domain := range domains {
			batches, err := ulp.Within(domain, max(n/uint64(len(domains)), 1), uint64(i)).Batches(s)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", r.ID(), err)
			}
			for _, in := range batches {
				trial.Calls = append(trial.Calls, Call{in[0], slices.Concat(in[1:min(2, len(in))]...), in[min(2, len(in)):]})
			}
		}
		trials[key] = trial
	}
	return trials, nil
}

// Take runs the trials. A routine whose signature has changed gets no results.
func Take(ctx context.Context, kernels []*compile.Kernel, trials Trials) (_ *Snapshot, err error) {
	snapshot := &Snapshot{Runs: map[report.Routine]Run{}}
	if snapshot.Report, _, err = report.Of(ctx, kernels); err != nil {
		return nil, err
	}
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range compile.Routines(kernels) {
		group.Go(func() (err error) {
			name, run := report.Name(r.ID()), Run{Operations: fingerprint(r.Program)}
			if trial := trials[anyChip(name)]; trial.suits(r.Program) {
				run.Results, err = trial.run(ctx, r.Subject().NewEvaluator())
			}
			mutex.Lock()
			defer mutex.Unlock()
			snapshot.Runs[name] = run
			return err
		})
	}
	return snapshot, group.Wait()
}

func (t Trial) suits(p *ir.Program) bool {
	return t.Signature == signatureOf(p) || t.Signature == "" && int(t.Shape) == slices.Index(firstSignatures, signatureOf(p))
}

func (t Trial) run(ctx context.Context, evaluate ulp.Evaluator) (results []uint32, err error) {
	for _, call := range t.Calls {
		out := make([]uint32, len(call.X))
		if err := errors.Join(ctx.Err(), evaluate(call.batch(), out)); err != nil {
			return nil, err
		}
		results = append(results, out...)
	}
	return results, nil
}

func fingerprint(program *ir.Program) [sha256.Size]byte {
	var text []byte
	refer := func(values ...*ir.Value) {
		for _, v := range values {
			text = fmt.Append(text, " ", v.ID)
		}
		text = append(text, '\n')
	}
	for _, body := range program.Bodies {
		for _, v := range body.Values {
			text = fmt.Append(text, v.Op, " ", v.Aux)
			refer(v.Args...)
		}
		refer(body.Guards...)
		refer(body.Result)
	}
	return sha256.Sum256(text)
}

// Save writes Trials or a Snapshot for the other revision's program.
func Save(path string, value any) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	encoder := gob.NewEncoder(file)
	return errors.Join(encoder.Encode(version), encoder.Encode(value), file.Close())
}

// Load reads what Save wrote.
func Load(path string, value any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(decode(file, value), file.Close())
}

func decode(r io.Reader, value any) error {
	decoder := gob.NewDecoder(r)
	var theirs int
	if err := decoder.Decode(&theirs); err != nil {
		return err
	}
	if theirs != version {
		return fmt.Errorf("the two revisions use versions of sfpugen that cannot be compared (formats %d and %d)", theirs, version)
	}
	return decoder.Decode(value)
}
