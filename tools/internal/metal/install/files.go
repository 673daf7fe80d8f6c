package install

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/emit"
)

// command is what writes the same files again.
func (p *Plan) command(k *dsl.Kernel) string {
	words := []string{"sfpugen install -kernel", k.Name}
	if p.request.Options.Dialect == compile.SFPI {
		words = append(words, "-dialect sfpi")
	}
	return strings.Join(slices.Concat(words, []string{"TREE"}, p.request.Packages), " ")
}

// write works out each file's text.
func (p *Plan) write(context.Context) (err error) {
	t, texts, fresh := p.tree, map[string]string{}, map[string][]block{}
	again := func(kernel, chip string) bool {
		return slices.ContainsFunc(p.Kernels, func(placed *Placed) bool { return placed.Kernel == kernel && placed.Chip == chip })
	}
	for _, name := range slices.Sorted(maps.Keys(t.headers)) {
		kernel, chip := t.headers[name], chipOf(name)
		if again(kernel, chip.Name) {
			texts[name] = ""
		} else if p.request.Installed && p.request.Chosen == nil && slices.Contains(p.request.Chips, chip) {
			return fmt.Errorf("%s is of kernel %s, which is not among these: name its package, or choose kernels with -kernel", name, kernel)
		}
		if strings.HasPrefix(path.Base(name), headerPrefix) && !t.hasBlocks(kernel, chip.Name) {
			p.Undone = append(p.Undone, name)
		}
	}
	for _, o := range p.ops {
		p.compiled, fresh[o.file] = append(p.compiled, o.kernel), append(fresh[o.file], o.blocks(t.own[o.file])...)
		if texts[o.headerPath()], err = o.header(p.command(o.decl)); err != nil {
			return err
		}
	}
	for name, declared := range p.added {
		compiled, err := compile.All(declared, []*arch.Chip{chipOf(name)}, p.request.Options)
		if err != nil {
			return err
		}
		text, err := emit.Header(compiled, emit.Options{Command: p.command(declared[0])})
		if err != nil {
			return err
		}
		texts[name], p.compiled = seal(string(text), declared[0].Name), append(p.compiled, compiled...)
	}
	for _, name := range t.generated {
		if texts[name] == "" && t.own[name] == "" {
			p.Undone = append(p.Undone, name)
		}
	}
	p.overlay = t.originals()
	maps.Copy(p.overlay, texts)
	for name, own := range t.own {
		if fresh[name] != nil {
			p.overlay[name] = withBlocks(own, fresh[name])
		}
		if text := withBlocks(own, updated(t.blocks[name], fresh[name], func(b block) bool { return again(b.kernel, b.chip) })); fresh[name] != nil || text != t.disk[name] {
			texts[name] = text
		}
	}
	p.Changes, err = t.changesTo(texts)
	return err
}

// chipOf returns the chip whose folder holds a header.
func chipOf(name string) *arch.Chip {
	return arch.Chips[max(0, slices.IndexFunc(arch.Chips, func(chip *arch.Chip) bool { return builtFor(name, chip) }))]
}
