package rv32

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

const ret = 0x00008067

// imageOf lays functions out one after another, in the order of their names' appearance.
func imageOf(names []string, bodies ...[]uint32) *Image {
	image := &Image{functions: map[string]function{}, byAddress: map[uint32]function{}}
	for i, body := range bodies {
		fn := function{names[i], ImageBase + uint32(len(image.memory)), uint32(4 * len(body))}
		image.functions[fn.name], image.byAddress[fn.start] = fn, fn
		for _, w := range body {
			image.memory = binary.LittleEndian.AppendUint32(image.memory, w)
		}
	}
	return image
}

func TestLoopIssuesInlineAndStoredWords(t *testing.T) {
	image := imageOf([]string{"f"}, []uint32{
		0xffe407b7, // lui a5, 0xffe40
		0x3c000002, // SFPNOP
		0x00a7a023, // sw a0, 0(a5)
		0xfff50513, // addi a0, a0, -1
		0xfe051ae3, // bnez a0, -12
		ret,
	})
	trace, err := image.NewCore().Call("f", 2)
	if err != nil {
		t.Fatal(err)
	}
	if want := []uint32{0x8f000000, 2, 0x8f000000, 1}; !slices.Equal(trace.Words, want) || trace.Scalars != 8 {
		t.Errorf("got %#x and %d scalar instructions, want %#x and 8", trace.Words, trace.Scalars, want)
	}
	if trace.BytesRun != 24 {
		t.Errorf("%d bytes ran, want 24", trace.BytesRun)
	}
}

func TestDivisionNeverTraps(t *testing.T) {
	const div, rem, divu, remu = 0x02b54533, 0x02b56533, 0x02b55533, 0x02b57533
	const lowest, minusOne = 1 << 31, 1<<32 - 1
	for _, c := range [][4]uint32{
		{div, 7, 0, minusOne}, {rem, 7, 0, 7}, {divu, 7, 0, minusOne}, {remu, 7, 0, 7},
		{div, lowest, minusOne, lowest}, {rem, lowest, minusOne, 0},
	} {
		trace, err := imageOf([]string{"f"}, []uint32{c[0], ret}).NewCore().Call("f", c[1], c[2])
		if err != nil || trace.Result != c[3] {
			t.Errorf("%#08x on %#x and %#x gives %#x, %v; want %#x", c[0], c[1], c[2], trace.Result, err, c[3])
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, w := range map[string]uint32{
		"has not returned":                       0x0000006f, // j .
		"instruction 0x00000073 is not modelled": 0x00000073, // ecall
		"address 0x0 is not modelled":            0x00002503, // lw a0, 0(zero)
		"is not a multiple of 4":                 0xffb12503, // lw a0, -5(sp)
	} {
		_, err := imageOf([]string{"f"}, []uint32{w, ret}).NewCore().Call("f")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%#08x: got %v, want %q", w, err, want)
		}
	}
	if _, err := Load([]byte("not a program")); err == nil {
		t.Error("Load took a text file")
	}
}

func TestFootprintFollowsCalls(t *testing.T) {
	image := imageOf([]string{"f", "__gesf2", "__clzsi2", "__mulsf3"},
		[]uint32{0x008000ef, ret},        // jal +8
		[]uint32{0x00000317, 0x00830067}, // auipc t1, 0; jr 8(t1)
		[]uint32{ret},
		[]uint32{ret})
	if got := image.Footprint("f"); got.Bytes != 20 || !slices.Equal(got.SoftFloat, []string{"__gesf2"}) {
		t.Errorf("got %+v, want 20 bytes and __gesf2", got)
	}
}
