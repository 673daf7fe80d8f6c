package install

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/survey"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// Survey measures the kernels' ops before and after. It needs a compiler.
func (p *Plan) Survey(ctx context.Context, log io.Writer) (*survey.Report, error) {
	known, err := survey.Ops()
	if err != nil {
		return nil, err
	}
	tools := &metal.Toolchain{Compiler: p.request.Compiler, Tree: p.tree.Tree}
	return survey.Run(ctx, survey.Options{
		Trees: []*metal.Toolchain{tools, tools}, Overlays: [2]map[string]string{p.Originals(), p.Overlay()},
		Ops: p.rows(known), Chips: p.request.Chips, Formats: arch.Formats, OnlyChanged: true, Log: log,
	})
}

// Describe writes a pull request's description, in Markdown: each kernel, and the survey.
func (p *Plan) Describe(ctx context.Context, log io.Writer) (string, error) {
	report, err := p.Survey(ctx, log)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.WriteString("Each kernel is in a generated header, and is reached from the top of the function that it replaces. No line is removed.\n")
	for i, o := range p.ops {
		if slices.ContainsFunc(p.ops[:i], func(earlier *op) bool { return earlier.decl == o.decl }) {
			continue
		}
		fmt.Fprintf(&text, "\n## %s\n\n%s\n\n- Regenerate: `%s`\n", table.Code(o.theirs.Name), table.Escape(o.decl.Doc), p.command(o.decl))
		for _, bound := range o.decl.Contract.Accuracy {
			fmt.Fprintf(&text, "- Bound, for %s Dst and %s: %s\n", bound.Dst, table.Escape(bound.Domain().String()), bound.Promise())
		}
	}
	for _, difference := range p.Differences {
		fmt.Fprintf(&text, "\n**This may change results:** %s\n", table.Escape(difference))
	}
	return text.String() + "\n## Before and after\n\n" + report.Markdown(), nil
}

// SurveyOps extends a survey's table by a row for each kernel whose op is in the tree, and not yet in the table.
func SurveyOps(ctx context.Context, from *metal.Tree, kernels []*dsl.Kernel, known []*survey.Op) []*survey.Op {
	p, err := newPlan(ctx, Request{Tree: from, Kernels: kernels, Chips: arch.Chips})
	if err != nil {
		return known // a tree that install would refuse can still be surveyed
	}
	_ = p.place(ctx) // and a kernel that does not fit it has no row
	return append(known, slices.DeleteFunc(p.rows(known), func(row *survey.Op) bool { return slices.Contains(known, row) })...)
}

// rows gives each op those of a survey's rows that reach it, or else one from its first call.
func (p *Plan) rows(known []*survey.Op) (rows []*survey.Op) {
	var done []*dsl.Kernel
	for _, setting := range p.settings() {
		for _, c := range p.Calls(setting) {
			k := c.of.decl
			if setting.Mode != Usual || slices.Contains(done, k) {
				continue
			}
			reaching := slices.DeleteFunc(slices.Clone(known), func(row *survey.Op) bool {
				sameCall := c.of.mirrors() && c.site != nil && strings.HasPrefix(row.Call, c.wrapper.Name+"(")
				return row.Name != k.Name && !sameCall
			})
			if len(reaching) == 0 {
				reaching = c.row()
			}
			rows, done = append(rows, reaching...), append(done, k)
		}
	}
	return rows
}

// row is empty for a kernel with no reference.
func (c Call) row() []*survey.Op {
	k, values := c.of.decl, map[string]float32{}
	var literals, names []string
	for i, word := range c.scalarSets()[0] {
		name := ir.InputName(len(k.Signature().Operands) + i)
		literals, names = append(literals, fmt.Sprintf("%#x", word)), append(names, name)
		values[name] = float32(ulp.Value(k.Signature().Scalars[i], word))
	}
	call := c.Op(literals...)
	row, err := survey.ForKernel(k, survey.Op{Name: k.Name, Include: call.Include, Init: call.Init, Call: call.Call, Scalars: values}, names...)
	if err != nil {
		return nil
	}
	return []*survey.Op{row}
}
