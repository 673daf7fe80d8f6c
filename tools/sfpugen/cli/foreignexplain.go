package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// A foreignListing is what the compiler made of a hand-written header for one chip and format.
type foreignListing struct {
	Arch string `json:"arch"`
	Dst  string `json:"dst"`
	probe.Cost
	Lines []probe.Line `json:"lines"`
}

// explainHeader is explain for a hand-written header, whose values have registers but no names.
func (e *explanation) explainHeader(ctx context.Context, s *session, args []string) (err error) {
	h := e.header
	var named *dsl.Kernel
	if len(args) > 0 {
		if _, named, err = s.kernel(ctx, args); err != nil {
			return err
		}
	}
	if e.ir || e.function+e.branch+e.svg != "" {
		return usagef("-ir, -function, -branch and -svg need the kernel's IR, which a hand-written header does not have")
	}
	if e.kernel, err = h.model(ctx, s, named); err != nil {
		return err
	}
	if err := e.validate(); err != nil {
		return err
	}
	var listings []foreignListing
	for _, target := range e.targets.targets() {
		f, err := h.compile(ctx, s, named, target)
		if err != nil {
			return err
		}
		listing, err := e.listHeader(f)
		if err != nil {
			return err
		}
		listings = append(listings, listing)
	}
	if *e.json {
		return s.printJSON(map[string]any{"version": 1, "header": h.path, "toolchain": h.tools.String(), "schedules": listings})
	}
	for _, listing := range listings {
		fmt.Fprintf(s.stdout, "%s on %s, %s, compiled by %s\n%s\n", h.path, listing.Arch, listing.Dst, h.tools, listing)
	}
	return nil
}

func (e *explanation) listHeader(f *foreignKernel) (listing foreignListing, err error) {
	listing = foreignListing{Arch: f.Chip.Name, Dst: f.Call.Dst.String()}
	x, y := uint32(ulp.BitsOf(1)), plainScalar(e.kernel.Shape())
	if e.traced() {
		input, err := e.values.single(f.subject, 0)
		if err != nil {
			return listing, err
		}
		x, y = input[0], input[1]
	}
	if listing.Cost, err = f.Cost(probe.ArgsFor(y)); err != nil {
		return listing, err
	}
	listing.Lines, err = f.FirstRow(x, y)
	for i := 0; i < len(listing.Lines) && !e.traced(); i++ {
		listing.Lines[i].Wrote, listing.Lines[i].Disabled = nil, false
	}
	return listing, err
}

func (l foreignListing) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%.4g modelled cycles and %.3g scalar instructions per row over %d rows; %d bytes of code\n",
		l.CyclesPerRow, l.ScalarsPerRow, arch.RowsPerCall, l.CodeBytes)
	if len(l.SoftFloat) > 0 {
		fmt.Fprintf(&text, "soft-float calls: %s\n", strings.Join(l.SoftFloat, ", "))
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n#\tlive\tinstruction, up to the first result")
	for i, line := range l.Lines {
		var remarks []string
		for _, remark := range []struct {
			text  string
			holds bool
		}{{"stalls", line.Stall}, {"HAZARD", line.Hazard}, {"lane disabled", line.Disabled}} {
			if remark.holds {
				remarks = append(remarks, remark.text)
			}
		}
		for _, write := range line.Wrote {
			remarks = append(remarks, fmt.Sprintf("%s = %s (%s)", write.To, write.Bits, write.Bits.Hex()))
		}
		fmt.Fprintf(table, "%d\t%d\t%s\n", i, line.Live, strings.TrimSpace(fmt.Sprintf("%-40s%s", line.Text, strings.Join(remarks, ", "))))
	}
	_ = table.Flush() // a strings.Builder never fails
	return text.String()
}
