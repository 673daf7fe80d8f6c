// Package measure plans and runs the sweeps of sfpugen ulp, presents them as a table or as JSON, merges
// the JSON of shards, and writes the summary of cycles and errors that stands beside generated headers.
package measure

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure/casefile"
	"github.com/sfpugen/sfpugen/tools/internal/progress"
)

// DefaultSamples is the most inputs that a Plan tries unless told.
const DefaultSamples = 20_000_000

// A Plan says which inputs to try, and how. At most one of Samples, Exhaustive, Edges and Cases is set.
type Plan struct {
	Domain            ulp.Domain
	Samples, Seed     uint64
	Exhaustive, Edges bool
	Cases             string // the path of a file
	Shard             sweep.Shard
	Profile           bool // collect what a plot needs

	Bounds   []ulp.Bound // in place of those of the first source's contract
	Portable bool        // interpret in plain Go
	Wide     bool        // give a vFloat function fp32 operands whatever Dst is
}

// A Contest is an entrant, perhaps followed by the one that it is compared with, and their inputs.
type Contest struct {
	entrants []entrant

	inputs sweep.Inputs
	size   uint64
	source string // the digest of a file of cases
}

// Subject describes what the contest measures first.
func (c Contest) Subject() sweep.Subject { return c.entrants[0].Subject }

// Assign gives each contest its inputs. It leaves out those for which a file has no rows.
func (p *Plan) Assign(contests []Contest) (assigned []Contest, err error) {
	var file *casefile.File
	if p.Cases != "" {
		if file, err = casefile.Read(p.Cases, contests[0].entrants[0].parameters...); err != nil {
			return nil, err
		}
	}
	var rows casefile.Selection
	for _, c := range contests {
		subject := c.Subject()
		for i := range c.entrants {
			c.entrants[i].NewGuide = subject.NewGuide // so that all are aimed at the same inputs
		}
		if c.inputs = p.inputs(); file != nil {
			if rows, err = file.Select(subject); err != nil {
				return nil, err
			} else if len(rows.Cases) == 0 {
				continue
			}
			c.inputs, c.source = sweep.Listed(rows.Name, rows.Cases), file.Digest
		}
		if c.size, err = c.inputs.Size(subject); errors.Is(err, sweep.ErrTooMany) {
			return nil, fmt.Errorf("%s, %v: %w: choose exponents with -y, narrow the other inputs, or use -samples", subject.Name, subject.Dst, err)
		} else if err != nil {
			return nil, err
		}
		assigned = append(assigned, c)
	}
	if len(assigned) == 0 {
		return nil, fmt.Errorf("no row is for %s in the chosen formats: nothing is left of %s", contests[0].Subject().Op(), rows.Name)
	}
	return assigned, nil
}

func (p *Plan) inputs() sweep.Inputs {
	switch {
	case p.Exhaustive:
		return sweep.Exhaustive(p.Domain)
	case p.Edges:
		return sweep.Edges(p.Domain)
	}
	return sweep.Sampled(p.Domain, cmp.Or(p.Samples, DefaultSamples), p.Seed)
}

// Run sweeps assigned contests, and shows its progress on log. Once ctx has ended, reports are partial, and that is no error.
func (p *Plan) Run(ctx context.Context, contests []Contest, log io.Writer) (reports []*Report, err error) {
	var total uint64
	for _, c := range contests {
		total += c.size * uint64(len(c.entrants)) / uint64(max(p.Shard.Count, 1))
	}
	meter := progress.Start(log, total)
	defer meter.Stop()
	reports = make([]*Report, len(contests))
	for i, c := range contests {
		slot := &reports[i]
		for _, e := range c.entrants {
			if *slot, err = p.sweep(ctx, e, c, meter); err != nil {
				return nil, err
			}
			slot = &(*slot).Against
		}
	}
	return reports, nil
}

func (p *Plan) sweep(ctx context.Context, e entrant, c Contest, meter *progress.Meter) (*Report, error) {
	result, err := sweep.Run(ctx, e.Subject, c.inputs, sweep.Options{Shard: p.Shard, Progress: &meter.Done, Profile: p.Profile})
	if result == nil {
		return nil, err
	}
	target := TargetOf(e.Subject)
	target.Explain, target.Toolchain = e.explain, e.toolchain
	if target.CyclesPerRow, err = e.price(p.Domain); err != nil {
		return nil, err
	}
	r := NewReport(target, result)
	if p.Shard.Count == 0 {
		return r, nil
	}
	r.Part = &Part{Shard: p.Shard, Result: result, Profile: result.Profile}
	r.Part.Sweep, err = p.fingerprint(e.Subject, c)
	return r, err
}

// fingerprint lets a merge refuse the shards of another build of the kernel, or of other inputs.
// The kernel's part is its figures on a few fixed samples, or on a file's cases.
func (p *Plan) fingerprint(subject sweep.Subject, c Contest) (string, error) {
	const samples = 1 << 18
	if c.source == "" {
		c.inputs = sweep.Sampled(p.Domain, samples, 0)
	}
	sampled, err := sweep.Run(context.Background(), subject, c.inputs, sweep.Options{})
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%#v", []any{p.Domain, p.Samples, p.Seed, p.Edges, c.source, c.size, subject.Bounds})
	err = json.NewEncoder(digest).Encode(sampled)
	return fmt.Sprintf("%.8x", digest.Sum(nil)), err
}
