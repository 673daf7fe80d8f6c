// Package install installs kernels into a tt-metal checkout or an installed ttnn package, and takes them out again.
//
// An install replaces an op, not a file. A kernel goes into a header of its own, its redirect, and
// each wrapper of the compute API that may reach the op gets a line which offers the call to that
// kernel first. No init changes, since tt-metal's kernels borrow each other's. So the redirect sets
// the kernel's constants before each tile, and afterwards puts back those of tt-metal's init.
// It may do so only for the constants that tt-metal's own call reads: wherever that call
// was right, those are known to hold what its init put there.
//
//	api.go, conditions.go      find the calls that a kernel takes
//	op.go                      checks its signature
//	placement.go               says where a header goes; three still replace the tree's file whole
//	allowance.go               runs the tree's own ops, to learn what a kernel may overwrite
//	redirect.go, insertions.go write the C++
//	calls.go, proof.go         run each op through the compute API as it will be
//	changes.go, uninstall.go   write and restore the files
package install

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// A Request says what to install where.
type Request struct {
	Tree *metal.Tree
	// Compiler may be nil. Nothing can then be proved, and a kernel beside the tree's borrows nothing.
	Compiler *metal.Compiler
	Kernels  []*compile.Kernel
	// Options are those that the kernels were compiled with. One that overwrites too much is compiled again.
	Options compile.Options
	// Progress, if it is set, is told as each slow stage begins.
	Progress func(stage string)
}

// A Plan is an installation that has been worked out, and not yet made.
type Plan struct {
	Changes
	// Kernels says what becomes of each kernel on each chip.
	Kernels []*Placed

	request Request
	api     map[string]string // without what earlier installs inserted for these kernels
	// editedAPI lists the files of the compute API that any earlier install has changed.
	editedAPI []string
	chips     map[string]*chipPlan
	overlay   map[string]string
	before    map[callKey]*observation
}

// Placed is one kernel on one chip.
type Placed struct {
	Kernel string `json:"kernel"`
	Chip   string `json:"chip"`
	// Wrappers lists the functions of the compute API that may run it. With none, it is new to the tree.
	Wrappers []string `json:"wrappers"`
	// Narrowed says that it was compiled again, to keep off shared state that the tree's op keeps off.
	Narrowed bool `json:"narrowed,omitempty"`
}

// A chipPlan is what is known of the tree, and what is to be installed, for one chip.
type chipPlan struct {
	chip    *arch.Chip
	sites   []*site
	files   map[string]*cpp.Source // those that mention any name which matters
	headers []*header
}

// NewPlan works out an installation. It refuses kernels that do not fit the tree, but only Prove runs them.
func NewPlan(ctx context.Context, request Request) (*Plan, error) {
	t, err := open(request.Tree)
	if err != nil {
		return nil, err
	}
	p := &Plan{Changes: newChanges(t), request: request, chips: map[string]*chipPlan{}, overlay: map[string]string{}}
	for _, step := range []func(context.Context) error{p.read, p.place, p.fit, p.stageHeaders, p.stageAPI} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Overlay gives the texts that the tree's files will have, by path from its root.
func (p *Plan) Overlay() map[string]string { return p.overlay }

func (p *Plan) progress(stage string) {
	if p.request.Progress != nil {
		p.request.Progress(stage)
	}
}

func (p *Plan) headers() (all []*header) {
	for _, chip := range p.tree.Chips() {
		all = append(all, p.chips[chip.Name].headers...)
	}
	return all
}

// read finds the calls in the compute API, and groups the kernels by header.
func (p *Plan) read(ctx context.Context) (err error) {
	p.api, err = p.tree.apiFiles(ctx)
	for file, text := range p.api {
		if anyInsertion.MatchString(text) {
			p.editedAPI = append(p.editedAPI, file)
		}
	}
	for _, k := range p.request.Kernels {
		earlier := insertionsOf(k.Decl.Name)
		for file, text := range p.api {
			p.api[file] = earlier.ReplaceAllLiteralString(text, "")
		}
	}
	for _, chip := range p.tree.Chips() {
		c := &chipPlan{chip: chip, sites: sitesOf(p.api, chip.Name), files: map[string]*cpp.Source{}}
		p.chips[chip.Name] = c
		byPath := map[string][]*compile.Kernel{}
		for _, k := range p.request.Kernels {
			if name := path.Join(metal.KernelFolder(chip.Name), k.Decl.Header.File); k.Chip == chip {
				byPath[name] = append(byPath[name], k)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(byPath)) {
			h := &header{path: name, chip: chip.Name, kernels: byPath[name]}
			theirs, readErr := p.tree.original(name)
			err = errors.Join(err, readErr, h.emit())
			if theirs != nil {
				h.theirs = scanFor(chip.Name, string(theirs))
			}
			h.ours = scanFor(chip.Name, string(h.text))
			h.propose(c.sites)
			c.headers = append(c.headers, h)
		}
	}
	return err
}

// place finds each kernel's op, and settles where each header goes.
func (p *Plan) place(ctx context.Context) error {
	var words []string
	for _, h := range p.headers() {
		for _, k := range h.kernels {
			words = append(words, functionOf(k.Decl))
		}
		words = slices.AppendSeq(words, maps.Keys(h.ours.Definitions))
		if h.placement == whole {
			words = slices.AppendSeq(append(words, path.Base(h.path)), maps.Keys(h.theirs.Definitions))
		}
	}
	slices.Sort(words)
	texts, err := p.tree.mentioning(ctx, slices.Compact(words))
	for _, chip := range p.tree.Chips() {
		c := p.chips[chip.Name]
		for name, text := range texts {
			if builtFor(name, chip.Name) {
				c.files[name] = scanFor(chip.Name, text)
			}
		}
		for _, h := range c.headers {
			var misfit error
			for _, k := range h.kernels {
				o, opErr := findOp(k, c.sites, c.files)
				misfit = errors.Join(misfit, opErr)
				if o != nil {
					o.header, h.ops = h, append(h.ops, o)
				}
			}
			if misfit == nil {
				misfit = h.settle(c.files, c.headers, c.sites)
			}
			err = errors.Join(err, misfit, h.emit())
		}
	}
	return err
}

func (p *Plan) stageHeaders(context.Context) (err error) {
	for _, h := range p.headers() {
		if h.placement != beside {
			err = errors.Join(err, p.stage(h.path, h.text, h.omitted))
		} else if p.isStale(h) {
			err = errors.Join(err, p.restoreHeader(h.path))
		}
		for _, k := range h.kernels {
			err = errors.Join(err, p.stageRedirect(h, k))
		}
	}
	return err
}

func (p *Plan) stage(name string, text []byte, omitted map[string]string) error {
	step, err := p.writeHeader(name, text)
	step.Omitted, p.overlay[name] = omitted, string(text)
	return err
}

// stageRedirect writes a kernel's redirect, or removes that of an earlier install if the kernel now replaces nothing.
func (p *Plan) stageRedirect(h *header, k *compile.Kernel) error {
	placed := &Placed{Kernel: k.Decl.Name, Chip: h.chip, Wrappers: []string{}, Narrowed: !slices.Contains(p.request.Kernels, k)}
	p.Kernels = append(p.Kernels, placed)
	name, o := path.Join(path.Dir(h.path), redirectName(k.Decl.Name)), h.opOf(k)
	if o == nil {
		if slices.Contains(p.tree.installed(), name) {
			return p.restoreHeader(name)
		}
		return nil
	}
	for _, s := range o.sites {
		placed.Wrappers = slices.Compact(append(placed.Wrappers, s.wrapper.Name))
	}
	text, err := o.redirect()
	if err != nil {
		return err
	}
	return p.stage(name, text, nil)
}

// isStale reports whether an earlier install replaced a file of the tree which now is to stay.
func (p *Plan) isStale(h *header) bool {
	return h.placement == beside && slices.Contains(p.tree.installed(), h.path) && !slices.Contains(releasedWhole, path.Base(h.path))
}

func (p *Plan) stageAPI(ctx context.Context) error {
	ops := map[string]map[string]*op{} // by kernel and chip
	for _, h := range p.headers() {
		for _, o := range h.ops {
			if ops[o.kernel.Decl.Name] == nil {
				ops[o.kernel.Decl.Name] = map[string]*op{}
			}
			ops[o.kernel.Decl.Name][h.chip] = o
		}
	}
	insertions := map[string][]insertion{}
	for kernel, byChip := range ops {
		p.addEarlierChips(kernel, byChip)
		for file, list := range insertionsFor(byChip, p.api) {
			insertions[file] = append(insertions[file], list...)
		}
	}
	now, err := p.tree.apiFiles(ctx)
	for _, file := range slices.Sorted(maps.Keys(p.api)) {
		if text := insert(p.api[file], insertions[file]); text != now[file] || insertions[file] != nil {
			p.overlay[file], err = text, errors.Join(err, p.writeAPI(file, []byte(text), Edit))
		}
	}
	return err
}

// addEarlierChips keeps a kernel in use on the chips that only an earlier install was for, since all chips share the compute API.
func (p *Plan) addEarlierChips(kernel string, byChip map[string]*op) {
	some := slices.Collect(maps.Values(byChip))[0]
	for name, c := range p.chips {
		text, _ := p.tree.read(path.Join(metal.KernelFolder(name), redirectName(kernel)))
		if c.headers == nil && strings.Contains(string(text), some.macro()) {
			if o, err := findOp(some.kernel, c.sites, c.files); o != nil && err == nil {
				byChip[name] = o
			}
		}
	}
}
