package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/sfpugen/loader"
)

const builtinPackage = ir.DSLPackage + "/kernels"

// A suite is the kernels that a command works on.
type suite struct {
	kernels  []*dsl.Kernel // by name
	sources  naming.Sources
	packages []string // the import paths that declare them
}

// load returns the kernels of the packages that the patterns name, or with none,
// the built-in ones. A user's kernels are Go code that this program does not hold,
// so load then runs the whole command again in one that does, and returns its exit
// status as an error, which the caller only has to pass on.
func (s *session) load(ctx context.Context, patterns []string) (*suite, error) {
	switch {
	case s.linked != nil:
		return s.linkedSuite()
	case len(patterns) > 0:
		return nil, s.delegate(ctx, patterns)
	}
	if m := currentModule(); m.root != "" && !m.own {
		fmt.Fprintln(s.stderr, "sfpugen: using the built-in kernels; for this module's own, name their packages, as in ./...")
	}
	return builtinSuite(), nil
}

func newSuite(declared []*dsl.Kernel, sources naming.Sources, packages []string) *suite {
	byName := func(a, b *dsl.Kernel) int { return cmp.Compare(a.Name, b.Name) }
	return &suite{slices.SortedStableFunc(slices.Values(declared), byName), sources, packages}
}

func builtinSuite() *suite {
	return newSuite(kernels.Builtin, naming.FromFS(builtinPackage, kernels.Sources), []string{builtinPackage})
}

func (s *session) linkedSuite() (*suite, error) {
	held, err := s.linked.Held()
	if err != nil {
		return nil, err
	}
	s.printFailures(s.failuresOf(errors.Join(held.Notes...)))
	sources, err := s.linked.Sources()
	return newSuite(held.Kernels, sources, held.Packages), err
}

func (s *session) delegate(ctx context.Context, patterns []string) error {
	program, err := loader.Build(ctx, "", patterns)
	if errors.Is(err, loader.ErrPattern) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	defer program.Remove()
	s.printFailures(s.failuresOf(errors.Join(program.Notes...)))
	status, err := program.Run(ctx, s.args, s.unwatched, s.stderr)
	if err != nil {
		return err
	}
	return exitStatus(status)
}

// kernel finds the kernel that arguments of the form KERNEL [PKG...] name.
func (s *session) kernel(ctx context.Context, args []string) (*suite, *dsl.Kernel, error) {
	if len(args) == 0 {
		return nil, nil, usagef("name a kernel: the built-in ones are %s", strings.Join(builtinSuite().names(), ", "))
	}
	if strings.ContainsAny(args[0], "./") {
		return nil, nil, usagef("the kernel's name comes before its package: sfpugen %s KERNEL %s", s.args[0], args[0])
	}
	loaded, err := s.load(ctx, args[1:])
	if err != nil {
		return nil, nil, err
	}
	k, err := loaded.named(args[0])
	if err != nil && len(args) == 1 {
		err = usagef("%v\n\tFor a kernel of your own, name its package: sfpugen %s %s ./PKG", err, s.args[0], args[0])
	}
	return loaded, k, err
}

func (u *suite) named(name string) (*dsl.Kernel, error) {
	i := slices.Index(u.names(), name)
	switch {
	case i < 0:
		return nil, usagef("unknown kernel %q: %s", name, suggest(name, u.names()))
	case i+1 < len(u.kernels) && u.kernels[i+1].Name == name:
		return nil, ir.Errorf(u.kernels[i+1].Pos, "kernel %s has the same name as the one at %s: rename one", name, u.kernels[i].Pos)
	}
	return u.kernels[i], nil
}

func (u *suite) names() []string {
	names := make([]string, len(u.kernels))
	for i, k := range u.kernels {
		names[i] = k.Name
	}
	return names
}

func (u *suite) options() compile.Options { return compile.Options{Sources: u.sources} }

// compile returns the kernels that do compile, beside the errors of those that do not.
func (u *suite) compile(chips []*arch.Chip, dialect compile.Dialect) ([]*compile.Kernel, error) {
	return compile.All(u.kernels, chips, compile.Options{Sources: u.sources, Dialect: dialect})
}

// functionNamed finds the vFloat function that -function names, for one of the formats. No name means the entry point: nil.
func functionNamed(k *dsl.Kernel, name string, formats []arch.Format) (*dsl.Function, error) {
	switch {
	case name == "":
		return nil, nil
	case len(k.Functions) == 0:
		return nil, usagef("%s has no vFloat function", k.Name)
	}
	var names []string
	for i, f := range k.Functions {
		if names = append(names, f.Name); f.Name != name {
			continue
		}
		if f.Dst != 0 && !slices.Contains(formats, f.Dst) {
			return nil, usagef("%s is for %s only: leave out -dst", f.Name, f.Dst)
		}
		return &k.Functions[i], nil
	}
	return nil, usagef("%s has no function %q: %s", k.Name, name, suggest(name, names))
}
