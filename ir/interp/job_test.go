package interp_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
)

func encode(t testing.TB, chip *arch.Chip, program ...arch.Instr) []uint32 {
	words := make([]uint32, len(program))
	for i, in := range program {
		var err error
		words[i], err = chip.Encode(in)
		must(t, err)
	}
	return words
}

// jobOf wraps a row's body, which finds x in L0 and y or the scalar's top half in L1, and leaves its result in L0.
func jobOf(t testing.TB, chip *arch.Chip, signature ir.Signature, body ...arch.Instr) interp.Job {
	return interp.Job{
		Chip: chip, Dst: arch.FP32, Rows: arch.RowsPerCall, Signature: signature,
		Init: words(encode(t, chip, arch.Instr{Op: arch.SFPLOADI, Imm: 0x4040}, arch.Instr{Op: arch.SFPCONFIG, D: 12})...),
		Call: func(scalars []uint32) ([]uint32, error) {
			y := arch.Instr{Op: arch.SFPLOAD, D: 1, AddrMode: chip.AddrModeKeep, Imm: arch.TileStride}
			if len(scalars) > 0 {
				y = arch.Instr{Op: arch.SFPLOADI, D: 1, Imm: uint16(scalars[0] >> 16)}
			}
			row := slices.Concat(
				[]arch.Instr{{Op: arch.SFPLOAD, AddrMode: chip.AddrModeKeep}, y},
				body,
				[]arch.Instr{{Op: arch.SFPSTORE, AddrMode: chip.AddrModeKeep}, {Op: arch.INCRWC, Imm: arch.RowStride}})
			return slices.Repeat(encode(t, chip, row...), arch.RowsPerCall), nil
		},
	}
}

func words(fixed ...uint32) func([]uint32) ([]uint32, error) {
	return func([]uint32) ([]uint32, error) { return fixed, nil }
}

var (
	binary     = ir.Signature{Operands: []ir.Number{ir.Real, ir.Real}}
	withScalar = ir.Signature{Operands: []ir.Number{ir.Real}, Scalars: []ir.Number{ir.Real}}
)

var productPlusThree = arch.Instr{Op: arch.SFPMAD, B: 1, C: 12}

func floats(n int, f func(i int) int) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = math.Float32bits(float32(f(i)))
	}
	return values
}

func TestRunnerTakesAnyLength(t *testing.T) {
	for _, chip := range arch.Chips {
		runner := jobOf(t, chip, binary, productPlusThree).NewRunner()
		for _, engine := range interp.Engines() {
			runner.Use(engine)
			for _, n := range []int{0, 1, 257, 10007, 33} {
				out := make([]uint32, n)
				must(t, runner.Run([][]uint32{floats(n, func(i int) int { return i }), floats(n, func(i int) int { return i % 7 })}, out))
				if !slices.Equal(out, floats(n, func(i int) int { return i*(i%7) + 3 })) {
					t.Errorf("%s, %s: wrong results for %d lanes", chip, engine, n)
				}
			}
		}
	}
}

func TestRunnerAsksForTheCallOnlyWhenTheScalarChanges(t *testing.T) {
	job := jobOf(t, arch.Blackhole, withScalar, productPlusThree)
	calls, call := 0, job.Call
	job.Call = func(scalars []uint32) ([]uint32, error) { calls++; return call(scalars) }
	runner, out := job.NewRunner(), make([]uint32, 1)
	for _, y := range []float32{2, 2, 5} {
		must(t, runner.Run([][]uint32{{math.Float32bits(10)}, {math.Float32bits(y)}}, out))
		if got := math.Float32frombits(out[0]); got != 10*y+3 {
			t.Errorf("10*%v + 3 = %v", y, got)
		}
	}
	if calls != 2 {
		t.Errorf("asked %d times, want 2", calls)
	}
}

func TestEveryCallStartsWithJunk(t *testing.T) {
	runner := jobOf(t, arch.Blackhole, withScalar, arch.Instr{Op: arch.SFPMOV, C: 5}, arch.Instr{Op: arch.SFPLOADI, D: 5}).NewRunner()
	out := make([]uint32, 2)
	for range 2 {
		must(t, runner.Run([][]uint32{{0, 0}, {0}}, out))
		if out[0] == out[1] {
			t.Errorf("an unset register reads as %08x", out)
		}
	}
}

func TestRunnerRefusals(t *testing.T) {
	for want, spoil := range map[string]func(*interp.Job){
		"needs a chip":        func(j *interp.Job) { j.Chip = nil },
		"1 to 32 rows":        func(j *interp.Job) { j.Rows = 0 },
		"takes 1 inputs":      func(j *interp.Job) { j.Signature.Scalars = nil },
		"word 0 of the init":  func(j *interp.Job) { j.Init = words(0x93000000) },
		"the init must leave": func(j *interp.Job) { j.Init = words(0x87000000) },
		"the caller's own failure": func(j *interp.Job) {
			j.Call = func([]uint32) ([]uint32, error) { return nil, errors.New("the caller's own failure") }
		},
		"word 1 of the call": func(j *interp.Job) {
			j.Call = func([]uint32) ([]uint32, error) { return []uint32{0x8f000000, 0x88000000}, nil }
		},
	} {
		job := jobOf(t, arch.WormholeB0, withScalar)
		spoil(&job)
		wantError(t, job.NewRunner().Run([][]uint32{{0}, {0}}, []uint32{0}), want)
	}
}

// The scalar picks the call's shape, and immediates inside and outside a condition.
func TestAUsedRunnerAgreesWithANewOne(t *testing.T) {
	chip := arch.WormholeB0
	job := jobOf(t, chip, withScalar)
	job.Call = func(scalars []uint32) ([]uint32, error) {
		scalar := scalars[0]
		imm := uint16(scalar >> 16)
		return jobOf(t, chip, withScalar, append(slices.Repeat([]arch.Instr{productPlusThree}, int(scalar%20)),
			arch.Instr{Op: arch.SFPSETCC},
			arch.Instr{Op: arch.SFPADDI, Imm: imm},
			arch.Instr{Op: arch.SFPLOADI, Mod: 10, Imm: imm},
			arch.Instr{Op: arch.SFPENCC},
			arch.Instr{Op: arch.SFPMULI, Imm: imm},
		)...).Call(scalars)
	}
	random := rand.New(rand.NewPCG(5, 6))
	x := floats(100, func(i int) int { return i - 50 })
	used, got, want := job.NewRunner(), make([]uint32, len(x)), make([]uint32, len(x))
	job.Portable = true
	for range 200 {
		y := []uint32{math.Float32bits(1 + random.Float32())}
		must(t, used.Run([][]uint32{x, y}, got))
		must(t, job.NewRunner().Run([][]uint32{x, y}, want))
		if !slices.Equal(got, want) {
			t.Fatalf("scalar %08x: got %08x, want %08x", y[0], got, want)
		}
	}
}

func TestTheInitRunsAgainForNewArgumentsAndItsRegistersAreKept(t *testing.T) {
	job := jobOf(t, arch.Blackhole, withScalar, arch.Instr{Op: arch.SFPMAD, B: 1, C: 5}, arch.Instr{Op: arch.SFPLOADI, D: 5})
	job.Rows, job.Signature.Scalars, job.Signature.InitScalars = 1, []ir.Number{ir.Real, ir.Real}, 1
	job.Init = func(scalars []uint32) ([]uint32, error) {
		return encode(t, job.Chip, arch.Instr{Op: arch.SFPLOADI, D: 5, Imm: uint16(scalars[1] >> 16)}), nil
	}
	runner, out := job.NewRunner(), make([]uint32, 1)
	for _, c := range [][2]float32{{2, 3}, {4, 3}, {4, 7}} {
		must(t, runner.Run([][]uint32{{math.Float32bits(10)}, {math.Float32bits(c[0])}, {math.Float32bits(c[1])}}, out))
		if got := math.Float32frombits(out[0]); got != 10*c[0]+c[1] {
			t.Errorf("10*%v + %v = %v", c[0], c[1], got)
		}
	}
}

func TestUint16GoesThroughDstAsItsValue(t *testing.T) {
	chip, keep := arch.WormholeB0, arch.WormholeB0.AddrModeKeep
	job := interp.Job{
		Chip: chip, Dst: arch.BF16, Rows: 1, Signature: ir.Signature{Operands: []ir.Number{ir.Uint16}, Result: ir.Uint16},
		Call: words(encode(t, chip,
			arch.Instr{Op: arch.SFPLOAD, Mod: 6, AddrMode: keep}, arch.Instr{Op: arch.SFPIADD, Mod: 5, Imm: 1}, arch.Instr{Op: arch.SFPSTORE, Mod: 6, AddrMode: keep})...),
	}
	out := make([]uint32, 4)
	must(t, job.NewRunner().Run([][]uint32{{0, 0xff, 0x7fff, 0xabcd}}, out))
	if !slices.Equal(out, []uint32{1, 0x100, 0x8000, 0xabce}) {
		t.Errorf("adding 1 gives %x", out)
	}
}

func TestAMadeUpFormatIsStoredAsDescribedOrRefusedByName(t *testing.T) {
	defer func(formats []arch.Format) { arch.Formats = formats }(arch.Formats)
	job, in, out := jobOf(t, arch.Blackhole, withScalar), [][]uint32{{0x3fffffff}, {0}}, make([]uint32, 1)
	job.Dst = arch.AddFormat(arch.FormatSpec{Name: "tf32", Precision: 11, Width: 32})
	if must(t, job.NewRunner().Run(in, out)); out[0] != 0x3fffe000 {
		t.Errorf("tf32 stores %08x", out[0])
	}
	job.Dst = arch.AddFormat(arch.FormatSpec{Name: "fp24", Precision: 16, Width: 24})
	wantError(t, job.NewRunner().Run(in, out), "not one of fp24")
}
