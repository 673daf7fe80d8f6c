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

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/report"
)

const version = 1

// A Subject is a routine that can be run.
type Subject struct {
	ulp.Subject
	Routine report.Routine
	Program *ir.Program
}

// A Trial is the inputs for one routine, on any chip.
type Trial struct {
	Shape      ulp.Shape
	Calls      []Call
	Exhaustive bool
}

// A Call holds operands as an ulp.Evaluator takes them.
type Call struct{ X, Y []uint32 }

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
func NewTrials(ctx context.Context, subjects []Subject, n uint64) (Trials, error) {
	trials := Trials{}
	for _, s := range subjects {
		if _, done := trials[anyChip(s.Routine)]; !done {
			trial, err := record(ctx, s.Subject, n)
			if err != nil {
				return nil, err
			}
			trials[anyChip(s.Routine)] = trial
		}
	}
	return trials, nil
}

// record notes the inputs that a sweep asks for.
func record(ctx context.Context, s ulp.Subject, n uint64) (Trial, error) {
	trial := Trial{Shape: s.Shape}
	evaluate := s.NewEvaluator()
	s.NewEvaluator = func() ulp.Evaluator {
		return func(x, y, out []uint32) error {
			trial.Calls = append(trial.Calls, Call{slices.Clone(x), slices.Clone(y)})
			return evaluate(x, y, out)
		}
	}
	if s.Reference == nil {
		s.Reference = noReference{}
	}
	inputs := ulp.Exhaustive(ulp.Domain{})
	if size, err := inputs.Size(s); err != nil || size > n {
		domains := []ulp.Domain{{}}
		for _, bound := range s.Bounds {
			if bound.AppliesTo(s.Dst) && (!bound.X.All() || !bound.Y.All()) {
				domains = append(domains, bound.Domain())
			}
		}
		var sets []ulp.Inputs
		for i, domain := range domains {
			sets = append(sets, ulp.Within(domain, max(n/uint64(len(domains)), 1), uint64(i)))
		}
		inputs = ulp.Join(sets...)
	}
	result, err := ulp.Sweep(ctx, s, inputs, ulp.Options{Workers: 1})
	trial.Exhaustive = err == nil && result.Exhaustive
	return trial, err
}

type noReference struct{}

func (noReference) Exact(_, _ []uint32, want []float64) { clear(want) }

// Take runs the trials. A routine whose operands have changed their kind gets no results.
func Take(ctx context.Context, figures report.Report, subjects []Subject, trials Trials) (*Snapshot, error) {
	snapshot := &Snapshot{Report: figures, Runs: map[report.Routine]Run{}}
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range subjects {
		group.Go(func() (err error) {
			run := Run{Operations: fingerprint(s.Program)}
			if trial := trials[anyChip(s.Routine)]; trial.Shape == s.Shape {
				run.Results, err = trial.run(ctx, s.NewEvaluator())
			}
			mutex.Lock()
			defer mutex.Unlock()
			snapshot.Runs[s.Routine] = run
			return err
		})
	}
	return snapshot, group.Wait()
}

func (t Trial) run(ctx context.Context, evaluate ulp.Evaluator) (results []uint32, err error) {
	for _, call := range t.Calls {
		out := make([]uint32, len(call.X))
		if err := errors.Join(ctx.Err(), evaluate(call.X, call.Y, out)); err != nil {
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
