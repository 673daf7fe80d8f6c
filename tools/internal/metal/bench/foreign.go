package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// A Foreign names a hand-written header, and says how to call it.
type Foreign struct {
	Tools *metal.Toolchain
	// Path is a file, or else the name of a header in the tree. In it and in IncludeDirs, {arch} stands for the chip.
	Path        string
	IncludeDirs []string
	// Init and Call are those of a [Call]. Without Call, the header is called by the model kernel's symbols.
	Init, Call string

	mutex  sync.Mutex
	faults []error
}

// ErrNoHeader is the cause of the error for a Path that names nothing.
var ErrNoHeader = errors.New("there is no file")

// A ForeignKernel is a header compiled for one chip and format.
type ForeignKernel struct {
	*Kernel
	Subject sweep.Subject
	// Plain is the cost for the scalars of PlainScalars.
	Plain Cost

	header  *Foreign
	where   string
	shipped bool // the header is the tree's own
	audited sync.Map
	faulty  sync.Once
}

// Compile builds the header for one target. It has the operands and the reference of the model.
func (h *Foreign) Compile(ctx context.Context, model *dsl.Kernel, target dsl.Target) (*ForeignKernel, error) {
	name, perChip := filepath.Base(h.Path), strings.NewReplacer("{arch}", target.Chip.Name)
	k := &ForeignKernel{header: h, where: fmt.Sprintf("%s on %s, %s", name, target.Chip, target.Dst)}
	header := Header{Path: perChip.Replace(h.Path)}
	for _, dir := range h.IncludeDirs {
		header.IncludeDirs = append(header.IncludeDirs, perChip.Replace(dir))
	}
	if _, err := os.Stat(header.Path); err != nil {
		if k.shipped = h.Tools.Tree.Find(target.Chip, header.Path) != ""; !k.shipped {
			return nil, fmt.Errorf("%w %s, and %s has no such header for %s", ErrNoHeader, header.Path, h.Tools.Tree, target.Chip)
		}
	}
	call := CallOf(model, target.Dst)
	call.Init = cmp.Or(h.Init, call.Init)
	if h.Call != "" {
		call.Init, call.Call = h.Init, h.Call
	}
	compiled, err := Compile(ctx, h.Tools, target.Chip, header, call)
	if err != nil {
		return nil, fmt.Errorf("%s, with %s: %w\n\tThe init was `%s` and the call `%s`; -init and -call set them", k.where, h.Tools, err, call.Init, call.Call)
	}
	signature := model.Signature()
	k.Kernel = compiled[0]
	k.Subject = k.Kernel.Subject(name, signature, model.Contract.Reference)
	k.Subject.NewEvaluator = k.Job().NewEvaluator
	if k.Plain, err = k.Cost(PlainScalars(signature)); err != nil {
		return nil, err
	}
	return k, nil
}

// Cost measures a call with some scalars.
func (k *ForeignKernel) Cost(scalars []uint32) (Cost, error) {
	if _, err := k.issue(scalars); err != nil {
		return Cost{}, err
	}
	return k.Kernel.Cost(ArgsFor(scalars...))
}

// Job describes the kernel to the interpreter.
func (k *ForeignKernel) Job() interp.Job {
	job := k.Kernel.Job(k.signature())
	job.Call = func(scalars []uint32) ([]uint32, error) {
		stream, err := k.issue(scalars)
		return stream.Call.Words, err
	}
	return job
}

func (k *ForeignKernel) signature() ir.Signature { return k.Subject.Signature }

// Faults returns the first broken rule of each kernel, among the calls that have been run so far.
func (h *Foreign) Faults() error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	slices.SortFunc(h.faults, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(h.faults...)
}
