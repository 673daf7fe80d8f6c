package compare

import (
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

// A Snapshot is what one revision's kernels are like.
type Snapshot struct {
	Report measure.Summary
	Runs   map[measure.Routine]Run
	// The first release leaves out Symbols, and Trials, which are those that it was sent once it has aimed them too.
	Symbols Symbols
	Trials  Trials

	broken []string
}

// A Run is a routine's answers to its Trial.
type Run struct {
	// Operations identifies the routine's IR. Two with the same one agree on every input.
	Operations [sha256.Size]byte
	Results    []uint32
}

// take runs the trials, in some formats. A routine whose signature has changed gets no results.
func take(ctx context.Context, whole []*compile.Kernel, formats []arch.Format, trials Trials) (*Snapshot, error) {
	headers, err := emit.Headers(whole) // a header needs every format
	if err != nil {
		return nil, err
	}
	kernels := compile.InFormats(whole, formats)
	figures, breaches, err := measure.Summarize(ctx, kernels)
	if err != nil {
		return nil, err
	}
	snapshot := &Snapshot{Report: figures, Runs: map[measure.Routine]Run{}, Symbols: Symbols{}, broken: []string{}}
	for _, header := range headers {
		snapshot.Symbols.add(header.Path, header.Text)
	}
	for _, failure := range breaches {
		if !slices.Contains(snapshot.broken, failure.Message) {
			snapshot.broken = append(snapshot.broken, failure.Message)
		}
	}
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range compile.Routines(kernels) {
		group.Go(func() (err error) {
			name, run := measure.RoutineOf(r.ID()), Run{Operations: fingerprint(r.Program)}
			if trial := trials[trialOf(name)]; trial.suits(r.Program) {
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
