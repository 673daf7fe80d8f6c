package metal

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/sfpugen/sfpugen/emit"
)

// fit checks each header against the other files that are built for its chip.
func (p *Plan) fit(files map[string]*source) (err error) {
	for _, step := range p.Steps {
		others := maps.Clone(files)
		maps.DeleteFunc(others, func(name string, _ *source) bool { return !builtFor(name, step.chip) })
		after := map[string]*source{}
		for _, sibling := range p.Steps {
			delete(others, sibling.Path)
			if sibling.chip == step.chip {
				after[sibling.Path] = sibling.ours
			}
		}
		maps.Copy(after, others)
		err = errors.Join(err, step.yield(others), step.lacks(others, after))
	}
	return err
}

// definer returns a file of the kernel library that defines a name with so many parameters, or "".
func definer(files map[string]*source, symbol string, params int) string {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if kernelLibrary(name) && slices.Contains(files[name].definitions[symbol], params) {
			return name
		}
	}
	return ""
}

// yield leaves out the optional symbols that the tree defines elsewhere.
func (s *Step) yield(others map[string]*source) (err error) {
	for _, symbol := range slices.Sorted(maps.Keys(s.ours.definitions)) {
		file := definer(others, symbol, s.ours.definitions[symbol][0])
		guard := []byte("#ifndef " + emit.OmitPrefix + symbol + "\n")
		switch {
		case file == "":
		case bytes.Contains(s.text, guard):
			definition := fmt.Appendf(nil, "#define %s%s // this tree has its own\n", emit.OmitPrefix, symbol)
			s.text = bytes.Replace(s.text, guard, append(definition, guard...), 1)
			if s.Omitted == nil {
				s.Omitted = map[string]string{}
			}
			s.Omitted[symbol] = file
		case s.theirs.definitions[symbol] == nil: // else the two already live side by side
			err = errors.Join(err, fmt.Errorf("%s already defines %s, and so would %s: give the kernel another symbol, or that file's name as its header",
				file, symbol, path.Base(s.Path)))
		}
	}
	return err
}

// lacks finds the first use of each symbol, or overload, that only the replaced header defines.
func (s *Step) lacks(others, after map[string]*source) (err error) {
	reported := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		file := others[name]
		for i, t := range file.tokens {
			overloads := s.theirs.definitions[t.text]
			if overloads == nil || file.definitions[t.text] != nil || reported[t.text] {
				continue
			}
			needed := t.text
			if count := file.arguments(i); count != notCalled && slices.Contains(overloads, count) {
				overloads, needed = []int{count}, fmt.Sprintf("%s with %d argument(s)", t.text, count)
			} else if s.ours.definitions[t.text] != nil {
				continue
			}
			if !slices.ContainsFunc(overloads, func(params int) bool { return definer(after, t.text, params) != "" }) {
				reported[t.text] = true
				err = errors.Join(err, fmt.Errorf("%s:%d needs %s, which the tree's %s/%s defines and the generated one does not",
					name, t.line, needed, s.chip, path.Base(s.Path)))
			}
		}
	}
	return err
}
