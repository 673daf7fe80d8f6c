package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// Inputs is a set of inputs. It takes its final form from the Subject that it is used for.
type Inputs struct {
	plan func(Subject) (plan, error)
}

// MaxInputs is the size of the largest set: about a day's work for a hundred cores.
const MaxInputs = 1 << 48

// Size returns the number of inputs that a sweep of subject would score.
func (in Inputs) Size(subject Subject) (uint64, error) {
	p, err := in.planFor(subject)
	return p.lanes, err
}

// Batches returns the inputs as an [Evaluator] takes them. The subject needs no
// evaluator and no reference, and since nothing is scored there is no local search.
func (in Inputs) Batches(subject Subject) (batches [][][]uint32, err error) {
	defer subject.catch(&err)
	p, err := in.planFor(subject)
	if err != nil {
		return nil, err
	}
	err = p.each(subject, Shard{}, func(in [][]uint32) error {
		kept := make([][]uint32, len(in))
		for input, words := range in {
			kept[input] = slices.Clone(words)
		}
		batches = append(batches, kept)
		return nil
	})
	return batches, err
}

// ExactDigest digests the reference's results on a shard of the inputs, without running the kernel.
// That is all that a sweep of them learns from the reference, unless they are samples, which include a local search.
func (in Inputs) ExactDigest(ctx context.Context, subject Subject, shard Shard) (_ []byte, err error) {
	defer subject.catch(&err)
	p, err := in.planFor(subject)
	if err != nil {
		return nil, err
	}
	digest, want, text := sha256.New(), make([]float64, batchLanes), []byte(nil)
	err = p.each(subject, shard, func(in [][]uint32) error {
		subject.Exact(in, want[:len(in[0])])
		text, _ = binary.Append(text[:0], binary.LittleEndian, want[:len(in[0])]) // which takes any slice of numbers
		digest.Write(text)
		return ctx.Err()
	})
	return digest.Sum(nil), err
}

// each shows every batch of a shard to see, which must not keep it.
func (p part) each(s Subject, shard Shard, see func(in [][]uint32) error) (err error) {
	w := newWorker(s)
	w.take = see
	for n := uint64(0); shard.chunk(n) < p.chunks && err == nil; n++ {
		err = p.run(w, shard.chunk(n))
	}
	return err
}

func (in Inputs) planFor(s Subject) (plan, error) {
	counts := [ir.MaxInputs]string{"one", "two", "three", "four", "five", "six", "seven", "eight"}
	has, reads := len(s.Numbers()), len(s.Numbers())
	if s.Reference != nil {
		reads = s.function().Inputs
	}
	switch {
	case in.plan == nil:
		return plan{}, errors.New("no inputs were named")
	case !s.Dst.Known():
		return plan{}, fmt.Errorf("%s cannot be measured in a Dst of %s", s.Name, s.Dst)
	case reads < 1 || reads > ir.MaxInputs:
		return plan{}, fmt.Errorf("the reference of %s must take from 1 to %d inputs, not %d", s.Name, ir.MaxInputs, reads)
	case has != reads:
		return plan{}, fmt.Errorf("%s takes %s of the inputs x, y, z and so on, but its reference takes %s", s.Name, counts[has-1], counts[reads-1])
	}
	return in.plan(s)
}

// A plan is a set of inputs, as it applies to one subject.
type plan struct {
	name       string
	exhaustive bool
	axes       []axis // which hold all its inputs
	part
}

// A part is inputs cut into chunks, which can run in any order.
type part struct {
	lanes, chunks uint64
	run           func(w *worker, chunk uint64) error
}

// overDomain builds Inputs from the axes of a domain.
func overDomain(d ulp.Domain, build func(s Subject, axes []axis) (plan, error)) Inputs {
	return Inputs{func(s Subject) (plan, error) {
		axes, err := axesOf(d, s)
		if err != nil {
			return plan{}, err
		}
		p, err := build(s, axes)
		if p.axes = axes; !d.All() {
			p.name += ", " + d.String()
		}
		return p, err
	}}
}

// ErrTooMany marks a domain with more than MaxInputs inputs.
var ErrTooMany = errors.New("too many inputs to try them all")

// Exhaustive is every input of a domain.
func Exhaustive(d ulp.Domain) Inputs {
	return overDomain(d, func(s Subject, axes []axis) (plan, error) {
		if combinations(axes) > MaxInputs {
			var sizes []string
			for input, a := range axes {
				sizes = append(sizes, fmt.Sprintf("%d values of %s", a.size, ir.InputName(input)))
			}
			return plan{}, fmt.Errorf("%w: %s", ErrTooMany, strings.Join(sizes, " times "))
		}
		return everyInput(d, axes), nil
	})
}

func everyInput(d ulp.Domain, axes []axis) plan {
	if len(d.X.List) > 0 { // those are points picked from a range
		return plan{name: "listed inputs", part: product(axes)}
	}
	return plan{name: "every input", exhaustive: true, part: product(axes)}
}

// combinations returns the size of the axes' product, which may be too large for an integer.
func combinations(axes []axis) float64 {
	total := 1.0
	for _, a := range axes {
		total *= float64(a.size)
	}
	return total
}

const productChunk = 1 << 18

// product is every combination of the axes' values. x runs fastest.
func product(axes []axis) part {
	size, x := uint64(combinations(axes)), &axes[0]
	return part{size, (size + productChunk - 1) / productChunk, func(w *worker, chunk uint64) (err error) {
		for next, end := chunk*productChunk, min((chunk+1)*productChunk, size); next < end && err == nil; {
			var p ulp.Point
			for input, rest := 1, next/x.size; input < len(axes); input++ {
				p[input], rest = axes[input].at(rest%axes[input].size), rest/axes[input].size
			}
			first := next % x.size
			n := min(batchLanes-lanes.Stride, end-next, x.size-first)
			if next += n; first+n == x.size || !w.scoring {
				err = w.add(p, 0, x, first, int(n))
			} else if err = w.add(p, 0, x, first, int(n)+1); err == nil {
				w.overlap = 1
				err = w.flush()
			}
		}
		return cmp.Or(err, w.flush())
	}}
}
