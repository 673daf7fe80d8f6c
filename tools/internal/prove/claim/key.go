package claim

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/prove/parts"
)

// Key is the same for two claims only if they promise the same of the same instructions.
func (c Claim) Key() string {
	return parts.Key(instructions(c.Routine.Routine), fmt.Sprintf("%#v", c.Bound), c.Wide, c.referenceKey())
}

// instructions digests what a routine does, and leaves out its names and comments.
func instructions(r *asm.Routine) []byte {
	digest, p := sha256.New(), r.Program
	fmt.Fprintf(digest, "%v %v %v %v %v %v %v\n", p.Chip.Name, p.Dst, p.Operands, p.Scalars, p.InitScalars, p.Result, r.Function)
	// Distinct scalars show which of them the init puts where.
	for _, in := range r.Init([]uint32{0x11111111, 0x22222222, 0x33333333, 0x44444444, 0x55555555, 0x66666666, 0x77777777}...) {
		fmt.Fprintf(digest, "%#v\n", in)
	}
	for _, body := range r.Bodies {
		fmt.Fprintln(digest, "body", body.Interleave, body.StepsOnce, ids(body.IR.Guards...))
		for _, v := range body.IR.Values {
			if !v.Type.Vector() {
				fmt.Fprintln(digest, v.ID, v.Op, v.Aux, ids(v.Args...))
			}
		}
		for _, line := range body.Lines {
			fmt.Fprintf(digest, "%d %#v %d %v\n", line.Kind, line.Instr, line.Tile, ids(line.Scalar))
		}
		for _, temp := range append(slices.Clone(body.Args), body.Result) {
			if temp != nil {
				fmt.Fprintln(digest, temp.Reg)
			}
		}
	}
	return digest.Sum(nil)
}

func ids(values ...*ir.Value) (ids []int) {
	for _, v := range values {
		if v != nil {
			ids = append(ids, v.ID)
		}
	}
	return ids
}

var builtinReferences = []ulp.Reference{
	ulp.Pow, ulp.RPow, ulp.Exp2, ulp.Exp, ulp.ScaledExp, ulp.Log2, ulp.Log, ulp.Log10,
	ulp.Sigmoid, ulp.Silu, ulp.Gelu, ulp.SoftplusOfScalars,
}

// referenceKey knows a built-in reference by its name. Any other is Go code that may have
// changed at a single input, so it is the same only for the same kernel in the same program.
func (c Claim) referenceKey() string {
	subject := c.Subject()
	if slices.Contains(builtinReferences, subject.Reference) {
		return subject.Op()
	}
	return parts.Key(c.Routine.Kernel.Name, programKey())
}

var programKey = sync.OnceValue(func() []byte {
	digest := sha256.New()
	if err := copyProgram(digest); err != nil {
		return []byte(rand.Text())
	}
	return digest.Sum(nil)
})

func copyProgram(to io.Writer) error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(to, file)
	return err
}
