package install

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// A placement is how a generated header goes into the tree.
type placement int

const (
	added  placement = iota // under its own name, which the tree does not use
	whole                   // in place of the tree's file
	beside                  // inside each kernel's redirect, so that the tree's file stays
)

// releasedWhole lists the tree's headers that the built-in kernels replace outright, helpers and all.
var releasedWhole = []string{"ckernel_sfpu_binary_pow.h", "ckernel_sfpu_unary_power.h", "ckernel_sfpu_exp2.h"}

// powHeaders are those whose ops can run after each other's init in tt-metal. The first two are replaced whole,
// with other constants, so that only holds afterwards if the kernels of all three are installed.
var powHeaders = []string{"ckernel_sfpu_binary_pow.h", "ckernel_sfpu_unary_power.h", "ckernel_sfpu_rpow.h"}

// Together returns the chosen kernels, with those of the others that must be installed if they are.
func Together(chosen, all []*dsl.Kernel) []*dsl.Kernel {
	var files []string
	for _, k := range chosen {
		files = append(files, k.Header.File)
		if slices.Contains(powHeaders, k.Header.File) && slices.Contains(releasedWhole, k.Header.File) {
			files = append(files, powHeaders...)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(k *dsl.Kernel) bool { return !slices.Contains(files, k.Header.File) })
}

// A header is one generated header for one chip.
type header struct {
	path      string
	chip      string
	kernels   []*compile.Kernel
	ops       []*op // of those kernels that have one
	placement placement
	text      []byte
	omitted   map[string]string // see Step.Omitted

	theirs, ours *cpp.Source // theirs is nil if the tree has no such file
}

// opOf returns nil for a kernel that replaces nothing.
func (h *header) opOf(k *compile.Kernel) *op {
	if i := slices.IndexFunc(h.ops, func(o *op) bool { return o.kernel == k }); i >= 0 {
		return h.ops[i]
	}
	return nil
}

// emit writes the header's text, without the optional symbols that the tree has itself.
func (h *header) emit() error {
	files, err := emit.Headers(h.kernels)
	if err != nil {
		return err
	}
	h.text = files[0].Text
	for symbol := range h.omitted {
		definition := fmt.Appendf(nil, "#define %s%s // this tree has its own\n", emit.OmitPrefix, symbol)
		h.text = bytes.Replace(h.text, omitGuard(symbol), append(definition, omitGuard(symbol)...), 1)
	}
	if h.placement == whole {
		h.keepIncludes()
		h.keepOverloads()
	}
	return nil
}

// keepIncludes adds what only the replaced header included, since other files get at those through it.
func (h *header) keepIncludes() {
	var kept strings.Builder
	for _, name := range h.theirs.Includes {
		if !slices.Contains(h.ours.Includes, name) {
			fmt.Fprintf(&kept, "#include %s\n", name)
		}
	}
	if kept.Len() > 0 {
		last := "#include " + h.ours.Includes[len(h.ours.Includes)-1] + "\n"
		h.text = bytes.Replace(h.text, []byte(last), []byte(last+"\n// Other files may count on this one for these.\n"+kept.String()), 1)
	}
}

// keepOverloads puts the tree's own definition in place of each overload of ours that only ignores arguments.
// The ops that pass those are not replaced, so they keep their bits and their speed.
func (h *header) keepOverloads() {
	lost := func(t cpp.Token) bool {
		return h.theirs.Definitions[t.Text] != nil && h.ours.Definitions[t.Text] == nil
	}
	for _, k := range h.kernels {
		for _, f := range k.Decl.Functions {
			params := len(k.Decl.Signature().Operands) + k.Decl.Signature().CallScalars() + f.IgnoredArgs
			ours, theirs := h.ours.Function(f.Name, params), h.theirs.Function(f.Name, params)
			if f.IgnoredArgs > 0 && ours != nil && theirs != nil && !slices.ContainsFunc(theirs.Body, lost) {
				withComment := regexp.MustCompile(`(//.*\n)*` + regexp.QuoteMeta(ours.Text))
				h.text = withComment.ReplaceAllLiteral(h.text, []byte("// This overload is kept from the header that was replaced.\n"+theirs.Text))
			}
		}
	}
}

func omitGuard(symbol string) []byte { return []byte("#ifndef " + emit.OmitPrefix + symbol + "\n") }

// propose chooses a placement by names alone. settle has the last word.
func (h *header) propose(sites []*site) {
	switch {
	case h.theirs == nil:
		h.placement = added
	case slices.ContainsFunc(h.kernels, func(k *compile.Kernel) bool { return declaresOp(k.Decl) }):
		h.placement = beside
	case slices.Contains(releasedWhole, path.Base(h.path)) || h.calledThrough(sites) == "":
		h.placement = whole
	default:
		h.placement = beside
	}
}

// calledThrough names a function of the tree's file that the compute API calls, or returns "".
func (h *header) calledThrough(sites []*site) string {
	for _, s := range sites {
		if h.theirs.Definitions[s.function] != nil {
			return s.function
		}
	}
	return ""
}

// settle checks the proposal against the tree's other files, and the chip's other headers.
// A header that would break them goes beside the tree's, if the compute API can reach it there.
func (h *header) settle(files map[string]*cpp.Source, siblings []*header, sites []*site) (err error) {
	others, after := maps.Clone(files), map[string]*cpp.Source{}
	for _, sibling := range siblings {
		if sibling.placement != beside {
			after[sibling.path] = sibling.ours
			delete(others, sibling.path)
		}
	}
	maps.Copy(after, others)
	switch h.placement {
	case added:
		err = h.omitDuplicates(others)
	case whole:
		err = errors.Join(h.omitDuplicates(others), h.missingSymbols(others, after))
	case beside:
		for _, k := range h.kernels {
			if h.opOf(k) == nil {
				err = errors.Join(err, kernelError(k.Decl, "%s is one of the tree's own headers, whose op is %s and not %s: name that in Replaces, or choose another Header.File",
					k.Decl.Header.File, h.calledThrough(sites), k.Decl.Entry.Name))
			}
		}
	}
	if err != nil && len(h.ops) == len(h.kernels) {
		h.placement, h.omitted, err = beside, nil, nil
	}
	return err
}

// definer returns a file of the kernel library that defines a name with so many parameters, or "".
func definer(files map[string]*cpp.Source, symbol string, params int) string {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if kernelLibrary(name) && slices.Contains(files[name].Definitions[symbol], params) {
			return name
		}
	}
	return ""
}

// omitDuplicates leaves out the optional symbols that the tree defines elsewhere.
func (h *header) omitDuplicates(others map[string]*cpp.Source) (err error) {
	h.omitted = map[string]string{}
	for _, symbol := range slices.Sorted(maps.Keys(h.ours.Definitions)) {
		switch file := definer(others, symbol, h.ours.Definitions[symbol][0]); {
		case file == "":
		case bytes.Contains(h.text, omitGuard(symbol)):
			h.omitted[symbol] = file
		case h.theirs == nil || h.theirs.Definitions[symbol] == nil: // else the two already live side by side
			err = errors.Join(err, fmt.Errorf("%s already defines %s, and so would %s: give the kernel another symbol", file, symbol, path.Base(h.path)))
		}
	}
	for _, k := range h.kernels {
		if file := h.omitted[k.Decl.Init.Name]; file != "" && setsUp(k, 0) {
			err = errors.Join(err, kernelError(k.Decl, "nothing would call its init, as %s has its own %s: rename the init, or set NoInit", path.Base(file), k.Decl.Init.Name))
		}
	}
	return err
}

// missingSymbols finds the first use of each symbol, or overload, that only the replaced header defines.
// The compiler cannot do this for ttnn's own kernels, which need settings that only ttnn knows.
func (h *header) missingSymbols(others, after map[string]*cpp.Source) (err error) {
	reported := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		file := others[name]
		for i, t := range file.Tokens {
			overloads := h.theirs.Definitions[t.Text]
			if overloads == nil || file.Definitions[t.Text] != nil || reported[t.Text] {
				continue
			}
			needed := t.Text
			if count := file.Arguments(i); count != cpp.NotCalled && slices.Contains(overloads, count) {
				overloads, needed = []int{count}, fmt.Sprintf("%s with %d argument(s)", t.Text, count)
			} else if h.ours.Definitions[t.Text] != nil {
				continue
			}
			if !slices.ContainsFunc(overloads, func(params int) bool { return definer(after, t.Text, params) != "" }) {
				reported[t.Text] = true
				err = errors.Join(err, fmt.Errorf("%s:%d needs %s, which the tree's %s/%s defines and the generated one does not",
					name, t.Line, needed, h.chip, path.Base(h.path)))
			}
		}
	}
	return err
}
