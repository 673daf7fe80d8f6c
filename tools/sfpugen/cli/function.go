package cli

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
)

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

// routine compiles a vFloat function or, if that is nil, the entry point.
func (u *suite) routine(k *dsl.Kernel, symbol *dsl.Function, target dsl.Target) (*compile.Routine, error) {
	if symbol == nil {
		return u.entry(k, target)
	}
	return compile.Function(k, *symbol, target, u.options())
}
