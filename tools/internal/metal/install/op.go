package install

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// An op is a kernel on one chip, with the function of the tree whose calls it takes.
// Throughout this package "theirs" is the tree's, and "ours" the kernel's.
type op struct {
	decl   *dsl.Kernel
	chip   *arch.Chip
	placed *Placed

	file   string // that defines theirs
	source *cpp.Source
	theirs *cpp.Function
	init   *cpp.Function // nil unless that file has the one init of all their calls
	sites  []*site       // none if the author supplies the call

	when   conditions
	unless []conditions
	// scalars gives, for each scalar of our entry point, the argument of theirs that it is.
	scalars          []dsl.Argument
	borrowerInSource func() string // see the tree's method
	// kernel is compiled for the shared state that it may use in this tree.
	kernel *compile.Kernel
}

func kernelError(k *dsl.Kernel, format string, args ...any) error {
	return ir.Errorf(k.Pos, "kernel %s: %s", k.Name, fmt.Sprintf(format, args...))
}

// findOp returns nil for a kernel that is new to the tree.
func (t *tree) findOp(k *dsl.Kernel, chip *arch.Chip, sites []*site) (*op, error) {
	o, name, definer := &op{decl: k, chip: chip}, cmp.Or(k.Replaces.Function, k.Entry.Name), ""
	included := func(file string) bool { return strings.HasSuffix("/"+file, "/"+k.Replaces.Include) }
	for _, file := range t.mentioning(chip, name, func(file string) bool { return included(file) || kernelLibrary(file) && !inAPI(file) }) {
		source := t.scan(chip, file)
		for _, f := range source.Functions {
			calling := slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return !s.calls(f) })
			if f.Name != name {
				continue
			} else if definer = file; (o.theirs == nil || included(file)) && (len(calling) > 0 || k.Replaces.Call != "") {
				o.file, o.source, o.theirs, o.sites = file, source, f, calling
			}
		}
	}
	switch {
	case o.theirs != nil:
		o.borrowerInSource = sync.OnceValue(func() string { return t.borrowerInSource(o) })
		return o, o.bind()
	case definer != "":
		return nil, kernelError(k, "%s defines %s, which this tree's compute API never calls: to replace it, supply a call in Replaces.Call", definer, name)
	case !reflect.ValueOf(k.Replaces).IsZero():
		return nil, kernelError(k, "it replaces %s, which this tree does not have for %s", name, chip)
	}
	return nil, nil
}

// bind pairs our parameters with theirs.
func (o *op) bind() error {
	k, signature := o.decl, o.decl.Signature()
	sameOperands := !slices.ContainsFunc(o.sites, func(s *site) bool { return max(len(s.tiles)-1, 1) != len(signature.Operands) })
	if !sameOperands || len(o.theirs.Params) < o.tileParams() || o.mirrors() && !o.sameTemplate() {
		return o.mismatch(wrongSignature)
	}
	if err := errors.Join(o.bindConditions(), o.bindScalars()); err != nil {
		return err
	}
	for _, p := range k.Entry.Template {
		if o.templateArg(p, o.theirs) == "" {
			return o.mismatch("nothing gives a value to its template parameter %s", p.Name)
		}
	}
	o.findInit()
	if count := signature.InitScalars; count > 0 && (o.init == nil || !o.init.Params.Accept(count)) {
		return kernelError(k, "its init takes %d argument(s), and %s has no init of %s that does", count, path.Base(o.file), o.theirs.Name)
	}
	return nil
}

// findInit looks for the function that all the op's inits name, either as it is or as SFPU_UNARY_INIT(exp2) names exp2_init.
func (o *op) findInit() {
	inits := []cpp.Tokens{cpp.Scan(o.decl.Replaces.Init, nil).Tokens}
	if o.sites != nil {
		inits = nil
	}
	for _, s := range o.sites {
		if s.init == nil {
			return
		}
		inits = append(inits, s.init.Body)
	}
	for _, f := range o.source.Functions {
		lacks := func(body cpp.Tokens) bool { return !body.Has(f.Name) && !body.Has(strings.TrimSuffix(f.Name, "_init")) }
		if strings.Contains(f.Name, "init") && !slices.ContainsFunc(inits, lacks) {
			o.init = f
		}
	}
}

// mirrors says that our entry point claims the signature of theirs, so that parameters pair up by their places.
func (o *op) mirrors() bool { return o.decl.Replaces.Function == "" }

// tileParams counts the parameters that are tiles. A unary function has none.
func (o *op) tileParams() int {
	if signature := o.decl.Signature(); !signature.InPlace() {
		return len(signature.Operands) + 1
	}
	return 0
}

// theirArgs are the parameters of their function that are not tiles.
func (o *op) theirArgs() cpp.Params { return o.theirs.Params[o.tileParams():] }

const wrongSignature = "its signature is not that of the function which it replaces"

// mismatch is an error that shows the two signatures.
func (o *op) mismatch(format string, args ...any) error {
	ours := cpp.Function{Name: o.decl.Entry.Name}
	for _, p := range o.decl.Entry.Template {
		ours.Template = append(ours.Template, cpp.Param{Type: p.Type, Name: p.Name, Default: p.Default})
	}
	for i := range o.tileParams() {
		ours.Params = append(ours.Params, cpp.Param{Type: "uint32_t", Name: fmt.Sprint("tile", i)})
	}
	for i := range o.decl.Signature().CallScalars() {
		ours.Params = append(ours.Params, cpp.Param{Type: "uint32_t", Name: fmt.Sprint("param", i)})
	}
	return kernelError(o.decl, "%s\n\ttt-metal's: %s, in %s\n\tthis one's: %s", fmt.Sprintf(format, args...), o.theirs, path.Base(o.file), &ours)
}

func (o *op) bindScalars() error {
	wanted := o.decl.Signature().CallScalars()
	// With no list, the body gets all their arguments. Only a kernel that names Function may take none of them.
	if o.scalars = o.decl.Replaces.Scalars; o.scalars == nil && (o.mirrors() || wanted > 0) {
		for _, p := range o.theirArgs() {
			o.scalars = append(o.scalars, dsl.Argument{Name: p.Name})
		}
	}
	for _, scalar := range o.scalars {
		if o.theirArgs().Index(scalar.Name) < 0 {
			return o.mismatch("Replaces.Scalars has %q, which is no argument of %s", scalar.Name, o.theirs.Name)
		}
	}
	if len(o.scalars) != wanted {
		return o.mismatch(wrongSignature)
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
	passed := slices.DeleteFunc(slices.Clone(o.decl.Entry.Template), func(p dsl.TemplateParam) bool { return p == dsl.KnownBF16 })
	return slices.EqualFunc(passed, o.theirs.Template, func(ours dsl.TemplateParam, theirs cpp.Param) bool {
		misplaced := ours.Name != theirs.Name && o.theirs.Template.Index(ours.Name) >= 0
		swapped := role(ours.Name) != "" && role(theirs.Name) != "" && role(ours.Name) != role(theirs.Name)
		return plainType(ours.Type) == plainType(theirs.Type) && !misplaced && !swapped
	})
}

// buildIsFP32 is what our header knows of a function's Dst if no template parameter says.
const buildIsFP32 = "::sfpugen_1::accumulates_in_32_bits"

// templateArg says what one of our template parameters is, inside their function or their init. It returns "" if nothing tells.
func (o *op) templateArg(p dsl.TemplateParam, in *cpp.Function) string {
	place := slices.IndexFunc(o.decl.Entry.Template, func(q dsl.TemplateParam) bool { return q.Name == p.Name })
	if in == o.theirs && o.mirrors() && place >= 0 && place < len(in.Template) {
		return in.Template[place].Name
	}
	for _, theirs := range in.Template {
		if theirs.Name == p.Name || role(theirs.Name) == p.Name {
			return theirs.Name
		}
	}
	return cmp.Or(p.Value, map[string]string{
		dsl.Approximation.Name: "false", dsl.FP32Dst.Name: buildIsFP32, dsl.Iterations.Name: strconv.Itoa(arch.RowsPerCall),
	}[p.Name], p.Default)
}
