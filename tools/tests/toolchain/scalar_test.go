package toolchain

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

// expressions pairs C++ on unsigned a and b with the same in Go.
var expressions = map[string]func(a, b uint32) uint32{
	"a + b * 3 - (a ^ 0x7ff) + (b | 0x800) + (a & b)": func(a, b uint32) uint32 { return a + b*3 - (a ^ 0x7ff) + (b | 0x800) + a&b },
	"(a << (b & 31)) + (a >> (b & 31)) + (a >> 7)":    func(a, b uint32) uint32 { return a<<(b&31) + a>>(b&31) + a>>7 },
	"(int(a) >> (b & 31)) + (int(b) >> 9)":            func(a, b uint32) uint32 { return uint32(int32(a)>>(b&31) + int32(b)>>9) },
	"a / (b | 1) + 5 * (a % (b | 2))":                 func(a, b uint32) uint32 { return a/(b|1) + 5*(a%(b|2)) },
	"int(a) / int(b >> 8 | 1) - int(a) % 1000":        func(a, b uint32) uint32 { return uint32(int32(a)/int32(b>>8|1) - int32(a)%1000) },
	"(unsigned long long)a * b >> 32":                 func(a, b uint32) uint32 { high, _ := bits.Mul32(a, b); return high },
	"(long long)int(a) * b >> 32":                     func(a, b uint32) uint32 { return uint32(int64(int32(a)) * int64(b) >> 32) },
	"(a < b ? a : b) - 2 * (a > b ? a : b)":           func(a, b uint32) uint32 { return min(a, b) - 2*max(a, b) },
	"int(a) < int(b) ? a : b":                         func(a, b uint32) uint32 { return uint32(min(int32(a), int32(b))) },
	"int(a) > int(b) ? a : b":                         func(a, b uint32) uint32 { return uint32(max(int32(a), int32(b))) },
	"(a & ~b) + 4 * (a | ~b) + 8 * ~(a ^ b)":          func(a, b uint32) uint32 { return a&^b + 4*(a|^b) + 8*^(a^b) },
	"a << (b & 31) | a >> (-b & 31)":                  func(a, b uint32) uint32 { return bits.RotateLeft32(a, int(b&31)) },
	"a >> 5 | a << 27":                                func(a, _ uint32) uint32 { return bits.RotateLeft32(a, -5) },
	"__builtin_bswap32(a) + __builtin_popcount(b)":    func(a, b uint32) uint32 { return bits.ReverseBytes32(a) + uint32(bits.OnesCount32(b)) },
	"__builtin_clz(a | 1) - __builtin_ctz(b | 256)":   func(a, b uint32) uint32 { return uint32(bits.LeadingZeros32(a|1) - bits.TrailingZeros32(b|256)) },
	"(signed char)a + (short)b + (unsigned short)a":   func(a, b uint32) uint32 { return uint32(int8(a)) + uint32(int16(b)) + a&0xffff },
	"({ volatile short s = a; volatile signed char c = b; volatile unsigned short u = b; s + c + u; })": func(a, b uint32) uint32 {
		return uint32(int16(a)) + uint32(int8(b)) + b&0xffff
	},
	"({ float f = float(a) * float(b); unsigned u; __builtin_memcpy(&u, &f, 4); u; })": func(a, b uint32) uint32 {
		return math.Float32bits(float32(a) * float32(b))
	},
}

func TestScalarCoreAgreesWithGo(t *testing.T) {
	tools := metaltest.Toolchain(t)
	var source strings.Builder
	names := map[string]string{}
	for text := range expressions {
		names[text] = fmt.Sprint("f", len(names))
		fmt.Fprintf(&source, "extern \"C\" unsigned %s(unsigned a, unsigned b) { return %s; }\n", names[text], text)
	}
	for _, isa := range []string{"rv32im", "rv32im_zba_zbb"} {
		unit := metal.Unit{Chip: arch.Blackhole, Source: source.String(), Programs: [][]string{slices.Collect(maps.Values(names))}, Flags: []string{"-march=" + isa}}
		programs, err := tools.Build(t.Context(), unit)
		if err != nil {
			t.Fatal(err)
		}
		core, random := programs[0].NewCore(), rand.New(rand.NewPCG(5, 5))
		for range 300 {
			a, b := random.Uint32()>>random.IntN(2), random.Uint32()>>random.IntN(2)
			for text, want := range expressions {
				if got, err := core.Call(names[text], a, b); err != nil || got.Result != want(a, b) {
					t.Fatalf("%s: %s on %#x and %#x gives %#x, %v; want %#x", isa, text, a, b, got.Result, err, want(a, b))
				}
			}
		}
	}
}
