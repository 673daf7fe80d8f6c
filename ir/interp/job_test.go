package interp_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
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
func jobOf(t testing.TB, chip *arch.Chip, tiles []int, body ...arch.Instr) interp.Job {
	return interp.Job{
		Chip: chip, Dst: arch.FP32, Advance: true, Rows: arch.RowsPerCall, Tiles: tiles,
		Init: encode(t, chip, arch.Instr{Op: arch.SFPLOADI, Imm: 0x4040}, arch.Instr{Op: arch.SFPCONFIG, D: 12}),
		Call: func(scalar uint32) ([]uint32, error) {
			y := arch.Instr{Op: arch.SFPLOADI, D: 1, Imm: uint16(scalar >> 16)}
			if len(tiles) == 2 {
				y = arch.Instr{Op: arch.SFPLOAD, D: 1, AddrMode: chip.AddrModeKeep, Imm: uint16(tiles[1] * arch.TileStride)}
			}
			row := slices.Concat(
				[]arch.Instr{{Op: arch.SFPLOAD, AddrMode: chip.AddrModeKeep}, y},
				body,
				[]arch.Instr{{Op: arch.SFPSTORE, AddrMode: chip.AddrModeAdvance}})
			return slices.Repeat(encode(t, chip, row...), arch.RowsPerCall), nil
		},
	}
}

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
		runner := jobOf(t, chip, []int{0, 1}, productPlusThree).NewRunner()
		for _, engine := range interp.Engines() {
			runner.Use(engine)
			for _, n := range []int{0, 1, 257, 10007, 33} {
				out := make([]uint32, n)
				must(t, runner.Run(floats(n, func(i int) int { return i }), floats(n, func(i int) int { return i % 7 }), out))
				if !slices.Equal(out, floats(n, func(i int) int { return i*(i%7) + 3 })) {
					t.Errorf("%s, %s: wrong results for %d lanes", chip, engine, n)
				}
			}
		}
	}
}

func TestRunnerAsksForTheCallOnlyWhenTheScalarChanges(t *testing.T) {
	job := jobOf(t, arch.Blackhole, []int{0}, productPlusThree)
	calls, call := 0, job.Call
	job.Call = func(scalar uint32) ([]uint32, error) { calls++; return call(scalar) }
	runner, out := job.NewRunner(), make([]uint32, 1)
	for _, y := range []float32{2, 2, 5} {
		must(t, runner.Run([]uint32{math.Float32bits(10)}, []uint32{math.Float32bits(y)}, out))
		if got := math.Float32frombits(out[0]); got != 10*y+3 {
			t.Errorf("10*%v + 3 = %v", y, got)
		}
	}
	if calls != 2 {
		t.Errorf("asked %d times, want 2", calls)
	}
}

func TestEveryCallStartsWithJunk(t *testing.T) {
	runner := jobOf(t, arch.Blackhole, []int{0}, arch.Instr{Op: arch.SFPMOV, C: 5}, arch.Instr{Op: arch.SFPLOADI, D: 5}).NewRunner()
	out := make([]uint32, 2)
	for range 2 {
		must(t, runner.Run(make([]uint32, 2), nil, out))
		if out[0] == out[1] {
			t.Errorf("an unset register reads as %08x", out)
		}
	}
}

func TestRunnerRefusals(t *testing.T) {
	for want, spoil := range map[string]func(*interp.Job){
		"needs a chip":        func(j *interp.Job) { j.Chip = nil },
		"1 to 32 rows":        func(j *interp.Job) { j.Rows = 0 },
		"two different":       func(j *interp.Job) { j.Tiles = []int{1, 1} },
		"numbered 0 to 15":    func(j *interp.Job) { j.Out = 16 },
		"0 of y do not suit":  func(j *interp.Job) { j.Tiles = []int{0, 1} },
		"word 0 of the init":  func(j *interp.Job) { j.Init = []uint32{0x93000000} },
		"the init must leave": func(j *interp.Job) { j.Init = []uint32{0x87000000} },
		"the caller's own failure": func(j *interp.Job) {
			j.Call = func(uint32) ([]uint32, error) { return nil, errors.New("the caller's own failure") }
		},
		"word 1 of the call": func(j *interp.Job) {
			j.Call = func(uint32) ([]uint32, error) { return []uint32{0x8f000000, 0x88000000}, nil }
		},
	} {
		job := jobOf(t, arch.WormholeB0, []int{0})
		spoil(&job)
		wantError(t, job.NewRunner().Run([]uint32{0}, nil, []uint32{0}), want)
	}
}

// The scalar picks the call's shape, and immediates inside and outside a condition.
func TestAUsedRunnerAgreesWithANewOne(t *testing.T) {
	chip := arch.WormholeB0
	job := jobOf(t, chip, []int{0})
	job.Call = func(scalar uint32) ([]uint32, error) {
		imm := uint16(scalar >> 16)
		return jobOf(t, chip, []int{0}, append(slices.Repeat([]arch.Instr{productPlusThree}, int(scalar%20)),
			arch.Instr{Op: arch.SFPSETCC},
			arch.Instr{Op: arch.SFPADDI, Imm: imm},
			arch.Instr{Op: arch.SFPLOADI, Mod: 10, Imm: imm},
			arch.Instr{Op: arch.SFPENCC},
			arch.Instr{Op: arch.SFPMULI, Imm: imm},
		)...).Call(scalar)
	}
	random := rand.New(rand.NewPCG(5, 6))
	x := floats(100, func(i int) int { return i - 50 })
	used, got, want := job.NewRunner(), make([]uint32, len(x)), make([]uint32, len(x))
	job.Portable = true
	for range 200 {
		y := []uint32{math.Float32bits(1 + random.Float32())}
		must(t, used.Run(x, y, got))
		must(t, job.NewRunner().Run(x, y, want))
		if !slices.Equal(got, want) {
			t.Fatalf("scalar %08x: got %08x, want %08x", y[0], got, want)
		}
	}
}
