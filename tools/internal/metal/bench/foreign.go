package bench

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// OtherRows are the row counts, beside arch.RowsPerCall, that a function with an ITERATIONS must get right.
var OtherRows = []int{1, 2, 3, TileRows}

// A Foreign is a hand-written header, to be measured and listed as our own kernels are.
type Foreign struct {
	Tools *metal.Toolchain
	// Path is a file, or else the name of a header in the tree. In it and in IncludeDirs, {arch} stands for the chip.
	Path        string
	IncludeDirs []string
	// Init and Call are those of an [Op]. Without Call, the header is called by the model kernel's symbols.
	Init, Call string

	faults sync.Map // the first of each ForeignKernel, by its place
}

// ErrNoHeader is the cause of the error for a Path that names nothing.
var ErrNoHeader = errors.New("there is no file")

// A ForeignKernel is such a header compiled for one chip and format.
type ForeignKernel struct {
	*Kernel
	Subject sweep.Subject
	// Plain is the cost for the scalars of PlainScalars.
	Plain Cost

	header  *Foreign
	where   string
	rule    func(Stream) Rule
	others  []*Kernel // with other row counts
	audited sync.Map  // by path
}

// Compile builds the header for one target. It has the operands and the reference of the model.
func (h *Foreign) Compile(ctx context.Context, model *dsl.Kernel, target dsl.Target) (*ForeignKernel, error) {
	name, perChip := filepath.Base(h.Path), strings.NewReplacer("{arch}", target.Chip.Name)
	k := &ForeignKernel{header: h, where: fmt.Sprintf("%s on %s, %s", name, target.Chip, target.Dst), rule: HandWritten}
	header := &Header{Path: perChip.Replace(h.Path)}
	for _, dir := range h.IncludeDirs {
		header.IncludeDirs = append(header.IncludeDirs, perChip.Replace(dir))
	}
	if _, err := os.Stat(header.Path); err != nil {
		if k.rule = Shipped; h.Tools.Tree.Find(target.Chip, header.Path) == "" {
			return nil, fmt.Errorf("%w %s, and %s has no such header for %s", ErrNoHeader, header.Path, h.Tools.Tree, target.Chip)
		}
	}
	op := Op{Init: h.Init, Call: h.Call}
	if plain := CallOf(model); h.Call == "" {
		op = Op{Init: cmp.Or(h.Init, plain.Init), Call: plain.Call}
	}
	ops := []Op{op}
	for _, op.Rows = range OtherRows {
		if op.takes("N|ITERATIONS") {
			ops = append(ops, op)
		}
	}
	compiled, err := Build{Tools: h.Tools, Chip: target.Chip, Dst: target.Dst, Header: header}.CompileEach(ctx, ops...)
	if err = cmp.Or(err, compiled[0].Refusal); err != nil {
		return nil, fmt.Errorf("%s, with %s: %w\n\tThe init was `%s` and the call `%s`; -init and -call set them", k.where, h.Tools, err, op.Init, op.Call)
	}
	k.Kernel, k.others = compiled[0], compiled[1:]
	k.Subject = k.Kernel.Subject(name, model.Signature(), model.Contract.Reference)
	k.Subject.NewEvaluator = k.Job().NewEvaluator
	k.Plain, err = k.Cost(PlainScalars(model.Signature()))
	return k, err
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
	job := k.Kernel.Job(k.Subject.Signature)
	job.Call = func(scalars []uint32) ([]uint32, error) {
		stream, err := k.issue(scalars)
		return stream.Call.Words, err
	}
	return job
}

// issue runs the scalar code, and audits each new path through it, since a fault may lie on one scalar's branch.
func (k *ForeignKernel) issue(scalars []uint32) (Stream, error) {
	stream, err := k.Stream(ArgsFor(scalars...))
	if _, seen := k.audited.LoadOrStore(stream.path(), true); !seen && err == nil {
		var fault string
		if fault, err = k.Audit(k.Subject.Signature, scalars, k.rule, k.others...); fault != "" {
			k.header.faults.LoadOrStore(k.where, errors.New(k.where+": "+fault))
		}
	}
	if err != nil {
		return stream, fmt.Errorf("%s: %w", k.where, err)
	}
	return stream, nil
}

// path is a stream without the immediates through which scalars enter it.
func (s Stream) path() string {
	var key []byte
	for _, word := range slices.Concat(s.Init.Words, s.Call.Words) {
		switch arch.Opcode(word >> 24) {
		case arch.SFPLOADI:
			word &^= 0xffff
		case arch.SFPADDI, arch.SFPMULI:
			word &^= 0xffff00
		}
		key = binary.LittleEndian.AppendUint32(key, word)
	}
	return string(key)
}

// Faults returns the first fault of each kernel, among the calls that have been run so far.
func (h *Foreign) Faults() error {
	var faults []error
	for _, fault := range h.faults.Range {
		faults = append(faults, fault.(error))
	}
	slices.SortFunc(faults, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(faults...)
}
