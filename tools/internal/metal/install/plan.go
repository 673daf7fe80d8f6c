// Package install puts kernels into a tt-metal checkout or an installed ttnn package, and takes them out again.
//
// A kernel goes into a header of its own. The function that it replaces gets a statement at its top, which
// hands our calls over, so every caller reaches the kernel and tt-metal's code stays as it is.
//
//	tree.go, marks.go, released.go  tell the tree's own text from what installs have put there
//	api.go, op.go, conditions.go    find the function, and which of its calls a kernel takes
//	sharing.go, fit.go              run the tree's own ops, to learn what shared state a kernel may use
//	write.go, files.go              write the C++, and lay it out in files
//	calls.go, proof.go, meaning.go  run each op as it will be, and compare it with what it was
//	changes.go                      changes the files
package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// A Request says what to install where.
type Request struct {
	Tree *metal.Tree
	// Compiler may be nil. Nothing can then be proved, and a kernel that replaces an op uses no shared state.
	Compiler *metal.Compiler
	Kernels  []*dsl.Kernel
	Chips    []*arch.Chip
	Options  compile.Options
	// Chosen, if it is set, keeps the plan to these of the kernels. Those that an earlier release installed are upgraded with them.
	Chosen []*dsl.Kernel
	// Installed keeps the plan to the kernels and chips that the tree has already.
	Installed bool
	// Different lets an op compute something else than it did.
	Different bool
	// Packages are where the kernels come from, for the command that each header names.
	Packages []string
	// Progress, if it is set, is told as each slow stage begins.
	Progress func(stage string)
}

// A Plan is an installation that has been worked out, and not yet made.
type Plan struct {
	Changes
	// Kernels says what becomes of each kernel on each chip.
	Kernels []*Placed
	// Differences says how ops may no longer compute what they did.
	Differences []string
	// Undone lists installed headers that are not in effect, as after reinstalling ttnn, or will not be because an earlier release wrote them.
	Undone []string

	request  Request
	sites    map[*arch.Chip][]*site
	ops      []*op
	added    map[string][]*dsl.Kernel // the kernels that replace nothing, by header
	compiled []*compile.Kernel
	overlay  map[string]string

	mutex  sync.Mutex
	before map[Setting]map[bench.Op]*bench.Kernel // tt-metal's own
}

// Placed is one kernel on one chip.
type Placed struct {
	Kernel string `json:"kernel"`
	Chip   string `json:"chip"`
	// Function is tt-metal's, which it replaces. Without one, it is new to the tree.
	Function string `json:"function,omitempty"`
	// Wrappers lists the functions of the compute API that may run it.
	Wrappers []string  `json:"wrappers"`
	Forgone  []Forgone `json:"forgone,omitempty"`
}

func (p *Placed) String() string {
	text := fmt.Sprintf("On %s, kernel %s runs in %s", p.Chip, p.Kernel, strings.Join(append([]string{p.Function}, p.Wrappers...), ", "))
	if p.Function == "" {
		return fmt.Sprintf("On %s, kernel %s replaces nothing: call it and its init yourself.", p.Chip, p.Kernel)
	}
	for _, forgone := range p.Forgone {
		text += ";\n    " + forgone.String()
	}
	return text + "."
}

// NewPlan works out an installation. It refuses kernels that do not fit the tree, but only Prepare runs them.
func NewPlan(ctx context.Context, request Request) (*Plan, error) {
	p, err := newPlan(ctx, request)
	for _, step := range []func(context.Context) error{p.place, p.fit, p.write} {
		if err == nil {
			err = step(ctx)
		}
	}
	return p, err
}

func newPlan(ctx context.Context, request Request) (*Plan, error) {
	if request.Progress == nil {
		request.Progress = func(string) {}
	}
	t, err := open(ctx, request.Tree)
	return &Plan{
		Changes: Changes{tree: t}, request: request,
		sites: map[*arch.Chip][]*site{}, added: map[string][]*dsl.Kernel{}, before: map[Setting]map[bench.Op]*bench.Kernel{},
	}, err
}

// Stale returns an error unless the tree already is as the plan would leave it.
func (p *Plan) Stale() error {
	if pending := p.Pending(); len(pending) > 0 {
		return fmt.Errorf("%d file(s) are not what install would write, as the kernels or what they rest on have changed: review that, and install again", len(pending))
	} else if p.Kernels == nil {
		return errors.New("none of these kernels is installed")
	}
	return nil
}

// Originals is the overlay that gives the tree as it was before any install.
func (p *Plan) Originals() map[string]string { return p.tree.originals() }

// Overlay gives the tree with these kernels in it, and no others.
func (p *Plan) Overlay() map[string]string { return p.overlay }

// wanted reports whether the plan is for a kernel on a chip.
func (p *Plan) wanted(k *dsl.Kernel, chip *arch.Chip) bool {
	dir, r := metal.KernelFolder(chip.Name)+"/", p.request
	replacing, added := dir+headerPrefix+k.Name+".h", dir+k.Header.File
	switch {
	case !k.RunsOn(chip):
		return false
	case slices.Contains(p.tree.generated, replacing) || slices.Contains(p.tree.generated, added):
		return true
	case r.Installed && p.tree.headers[replacing] == "" && p.tree.headers[added] == "" && !p.tree.hasBlocks(k.Name, chip.Name):
		return false
	}
	return slices.Contains(r.Chips, chip) && (r.Chosen == nil || slices.ContainsFunc(r.Chosen, func(chosen *dsl.Kernel) bool {
		return chosen == k || p.tree.own[added] == "" && chosen.Header.File == k.Header.File
	}))
}

func (t *tree) hasBlocks(kernel, chip string) bool {
	return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(t.blocks))...), func(b block) bool { return b.kernel == kernel && b.chip == chip })
}

// place finds each kernel's op.
func (p *Plan) place(context.Context) (err error) {
	for _, chip := range p.tree.Chips() {
		p.sites[chip] = p.tree.sitesOf(chip)
		for _, k := range p.request.Kernels {
			if !p.wanted(k, chip) {
				continue
			}
			o, misfit := p.tree.findOp(k, chip, p.sites[chip])
			placed, name := &Placed{Kernel: k.Name, Chip: chip.Name, Wrappers: []string{}}, path.Join(metal.KernelFolder(chip.Name), k.Header.File)
			switch p.Kernels = append(p.Kernels, placed); {
			case misfit != nil:
				err = errors.Join(err, misfit)
			case o != nil:
				o.placed, placed.Function, p.ops = placed, o.theirs.Name, append(p.ops, o)
				for _, s := range o.sites {
					if may, _ := o.takes(o.passedAt(s, nil)); may {
						placed.Wrappers = slices.Compact(append(placed.Wrappers, s.wrapper.Name))
					}
				}
			case p.tree.own[name] != "" && !slices.Contains(p.tree.staying, name):
				err = errors.Join(err, kernelError(k, "%s is one of the tree's own headers, and has no %s: name its op in Replaces, or choose another Header.File", k.Header.File, k.Entry.Name))
			default:
				p.added[name] = append(p.added[name], k)
			}
		}
	}
	return err
}

// each does some work on all the items at once.
func each[T any](items []T, work func(T) error) error {
	var group errgroup.Group
	for _, item := range items {
		group.Go(func() error { return work(item) })
	}
	return group.Wait()
}
