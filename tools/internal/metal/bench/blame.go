package bench

import (
	"errors"

	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// Blame compiles some items together. Only if the compiler refuses does it halve them, until each
// has a kernel or a refusal of its own. The last result is for any other kind of failure.
func Blame[T any](items []T, compile func([]T) ([]*Kernel, error)) (kernels []*Kernel, refusals []error, err error) {
	kernels, refusals = make([]*Kernel, len(items)), make([]error, len(items))
	refused := func(err error) bool {
		_, is := errors.AsType[*metal.CompileError](err)
		return is
	}
	var attempt func(from, to int) error
	attempt = func(from, to int) error {
		compiled, err := compile(items[from:to])
		if !refused(err) {
			copy(kernels[from:], compiled)
			return err
		}
		if to-from == len(items) && len(items) > 1 { // the fault may lie in the headers, whatever is called
			if _, err = compile(nil); err != nil && !refused(err) {
				return err
			}
		} else if to-from > 1 {
			err = nil
		}
		if err != nil {
			for i := from; i < to; i++ {
				refusals[i] = err
			}
			return nil
		}
		if err := attempt(from, (from+to)/2); err != nil {
			return err
		}
		return attempt((from+to)/2, to)
	}
	return kernels, refusals, attempt(0, len(items))
}
