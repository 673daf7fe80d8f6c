package install

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// An op is a kernel on one chip, with the function of the tree whose calls it takes.
// Throughout this package "theirs" is the tree's, and "ours" the kernel's.
type op struct {
	kernel *compile.Kernel
	header *header
	theirs *cpp.Function
	file   string  // that defines theirs
	sites  []*site // those that may meet the conditions

	conditions []condition
	// scalars gives, for each scalar of our entry point, the argument of theirs that it is.
	scalars []dsl.Argument
	// borrowed holds, by format, the tree's own values of the constants that a call may overwrite and put back.
	borrowed map[arch.Format]map[arch.Reg]uint32
}

func functionOf(k *dsl.Kernel) string { return cmp.Or(k.Replaces.Function, k.Entry.Name) }

func declaresOp(k *dsl.Kernel) bool { return !reflect.ValueOf(k.Replaces).IsZero() }

func kernelError(k *dsl.Kernel, format string, args ...any) error {
	return ir.Errorf(k.Pos, "kernel %s: %s", k.Name, fmt.Sprintf(format, args...))
}

// findOp returns nil for a kernel that is new to the tree.
func findOp(k *compile.Kernel, sites []*site, library map[string]*cpp.Source) (*op, error) {
	decl, name := k.Decl, functionOf(k.Decl)
	o := &op{kernel: k, sites: slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return s.function != name })}
	for _, file := range slices.Sorted(maps.Keys(library)) {
		for _, f := range library[file].Functions {
			if o.theirs == nil && f.Name == name && kernelLibrary(file) && slices.ContainsFunc(o.sites, func(s *site) bool { return s.calls(f) }) {
				o.theirs, o.file = f, file
			}
		}
	}
	if o.theirs == nil && !declaresOp(decl) {
		return nil, nil
	} else if o.theirs == nil {
		return nil, kernelError(decl, "it replaces %s, which this tree's compute API never calls on %s", name, k.Chip)
	}
	o.sites = slices.DeleteFunc(o.sites, func(s *site) bool { return !s.calls(o.theirs) })
	if o.mirrors() && !o.sameTemplate() {
		return nil, o.mismatch(wrongSignature)
	}
	if err := errors.Join(o.bindConditions(), o.bindScalars()); err != nil {
		return nil, err
	}
	o.sites = slices.DeleteFunc(o.sites, func(s *site) bool { may, _ := o.takes(o.passedAt(s, nil)); return !may })
	if len(o.sites) == 0 {
		return nil, kernelError(decl, "no call of %s in this tree's compute API meets Replaces.When", name)
	}
	return o, o.checkSignature()
}

func (s *site) calls(f *cpp.Function) bool {
	return f.Template.Accept(len(s.template)) && f.Params.Accept(s.passed())
}

// mirrors says that our entry point claims the signature of theirs, so that parameters pair up by their places.
func (o *op) mirrors() bool { return o.kernel.Decl.Replaces.Function == "" }

// theirArgs are the parameters of their function that are not tiles.
func (o *op) theirArgs() cpp.Params { return o.theirs.Params[o.sites[0].tileParams():] }

const wrongSignature = "its signature is not that of the function which it replaces"

// mismatch is an error that shows the two signatures.
func (o *op) mismatch(format string, args ...any) error {
	k := o.kernel.Decl
	ours := cpp.Function{Name: k.Entry.Name}
	for _, p := range k.Entry.Template {
		ours.Template = append(ours.Template, cpp.Param{Type: p.Type, Name: p.Name, Default: p.Default})
	}
	signature := k.Signature()
	if !signature.InPlace() {
		for i := range signature.Operands {
			ours.Params = append(ours.Params, cpp.Param{Type: "uint32_t", Name: fmt.Sprint("dst_index_in", i)})
		}
		ours.Params = append(ours.Params, cpp.Param{Type: "uint32_t", Name: "dst_index_out"})
	}
	for i := range k.Signature().CallScalars() {
		ours.Params = append(ours.Params, cpp.Param{Type: "uint32_t", Name: fmt.Sprint("param", i)})
	}
	return kernelError(k, "%s\n\ttt-metal's: %s, in %s\n\tthis one's: %s", fmt.Sprintf(format, args...), o.theirs, path.Base(o.file), &ours)
}

func (o *op) bindScalars() error {
	k := o.kernel.Decl
	o.scalars = k.Replaces.Scalars
	// With no list, the body gets all their arguments. Only a kernel that names Function may take none of them.
	if o.scalars == nil && (o.mirrors() || k.Signature().CallScalars() > 0) {
		for _, p := range o.theirArgs() {
			o.scalars = append(o.scalars, dsl.Argument{Name: p.Name})
		}
	}
	for _, scalar := range o.scalars {
		if o.theirArgs().Index(scalar.Name) < 0 {
			return o.mismatch("Replaces.Scalars has %q, which is no argument of %s", scalar.Name, o.theirs.Name)
		}
	}
	return nil
}

func (o *op) checkSignature() error {
	k, first := o.kernel.Decl, o.sites[0]
	signature := k.Signature()
	if operandsKind[len(signature.Operands)] != first.kind || len(o.scalars) != k.Signature().CallScalars() {
		return o.mismatch(wrongSignature)
	}
	for _, p := range k.Entry.Template {
		if o.templateArg(p) == "" {
			return o.mismatch("nothing gives a value to its template parameter %s", p.Name)
		}
	}
	for _, s := range o.sites {
		if s.init == nil && signature.InitScalars > 0 {
			return kernelError(k, "nothing would call its init, as %s has none that can be found", s.wrapper.Name)
		}
		if s.init != nil && !s.init.Params.Accept(signature.InitScalars) {
			return kernelError(k, "its init takes %d argument(s), and tt-metal's is %s", signature.InitScalars, s.init)
		}
	}
	if signature.InitScalars > 0 && len(k.Replaces.When) > 0 {
		return kernelError(k, "its init takes arguments and so has to replace tt-metal's constants, which the calls that Replaces.When leaves out need")
	}
	return nil
}

var (
	namespaces  = regexp.MustCompile(`\w*::`)
	integerType = regexp.MustCompile(`^(u?int\w*|unsigned.*|size_t)$`)
)

// plainType drops namespaces, and makes all integer types one.
func plainType(name string) string {
	return integerType.ReplaceAllLiteralString(namespaces.ReplaceAllLiteralString(name, ""), "int")
}

// role tells the three usual template parameters, which tt-metal spells in several ways.
func role(name string) string {
	for word, known := range map[string]string{"fp32_dest": dsl.FP32Dst.Name, "iterations": dsl.Iterations.Name, "approximat": dsl.Approximation.Name} {
		if strings.Contains(strings.ToLower(name), word) {
			return known
		}
	}
	return ""
}

// sameTemplate lets names differ, unless they show that two parameters have changed places.
func (o *op) sameTemplate() bool {
	return slices.EqualFunc(o.kernel.Decl.Entry.Template, o.theirs.Template, func(ours dsl.TemplateParam, theirs cpp.Param) bool {
		misplaced := ours.Name != theirs.Name && o.theirs.Template.Index(ours.Name) >= 0
		swapped := role(ours.Name) != "" && role(theirs.Name) != "" && role(ours.Name) != role(theirs.Name)
		return plainType(ours.Type) == plainType(theirs.Type) && !misplaced && !swapped
	})
}

// templateArg says what one of our template parameters is, in terms of theirs. It returns "" if nothing tells.
func (o *op) templateArg(p dsl.TemplateParam) string {
	if i := slices.IndexFunc(o.kernel.Decl.Entry.Template, func(q dsl.TemplateParam) bool { return q.Name == p.Name }); i >= 0 && o.mirrors() {
		return o.theirs.Template[i].Name
	}
	for _, theirs := range o.theirs.Template {
		if theirs.Name == p.Name || role(theirs.Name) == p.Name {
			return theirs.Name
		}
	}
	return cmp.Or(p.Value, map[string]string{
		dsl.Approximation.Name: approximateSetting, dsl.FP32Dst.Name: fp32Param, dsl.Iterations.Name: strconv.Itoa(arch.RowsPerCall),
	}[p.Name], p.Default)
}

// The constants that tt-metal sets for a whole compute kernel.
const (
	approximateSetting = "APPROX"
	fp32Setting        = "DST_ACCUM_MODE"
)
