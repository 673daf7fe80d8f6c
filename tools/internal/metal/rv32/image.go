// Package rv32 runs the RISC-V code that feeds a Tensix coprocessor, and
// records the instruction words that the code issues.
//
// It models RV32IM with Zba and Zbb, which is what SFPI compiles to, and refuses the rest.
package rv32

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// The memory map that an image must be linked for.
const (
	ImageBase = 0x10000
	// InstructionBuffer is where a store issues a Tensix instruction, on both chips.
	InstructionBuffer = 0xffe40000
	// SyncBase starts the words that code reads to wait for the coprocessor, which here is never busy.
	SyncBase = 0xffe80000
	// mopConfig starts the words that describe the matrix unit's loop, which the vector unit does not see.
	mopConfig = 0xffb80000

	maxImageBytes = 64 << 20
)

// An Image is a linked program.
type Image struct {
	memory    []byte // from ImageBase
	functions map[string]function
	byAddress map[uint32]function
}

type function struct {
	name        string
	start, size uint32
}

// Load reads a linked 32-bit RISC-V ELF file.
func Load(data []byte) (*Image, error) {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("reading the linked program: %w", err)
	}
	if file.Class != elf.ELFCLASS32 || file.Machine != elf.EM_RISCV {
		return nil, errors.New("the linked program is not 32-bit RISC-V code")
	}
	image := &Image{functions: map[string]function{}, byAddress: map[uint32]function{}}
	for _, section := range file.Sections {
		if err := image.place(section); err != nil {
			return nil, err
		}
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil, fmt.Errorf("reading the linked program: %w", err)
	}
	for _, symbol := range symbols {
		inside := symbol.Value >= ImageBase && symbol.Value+symbol.Size <= ImageBase+uint64(len(image.memory))
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && inside {
			fn := function{symbol.Name, uint32(symbol.Value), uint32(symbol.Size)}
			image.functions[fn.name], image.byAddress[fn.start] = fn, fn
		}
	}
	return image, nil
}

func (im *Image) place(section *elf.Section) error {
	if section.Flags&elf.SHF_ALLOC == 0 || section.Size == 0 {
		return nil
	}
	if section.Addr < ImageBase || section.Addr+section.Size > ImageBase+maxImageBytes {
		return fmt.Errorf("section %s lies outside the %d MiB that a program may use", section.Name, maxImageBytes>>20)
	}
	start := int(section.Addr - ImageBase)
	end := start + int(section.Size)
	im.memory = append(im.memory, make([]byte, max(0, end-len(im.memory)))...)
	if section.Type == elf.SHT_NOBITS {
		return nil
	}
	if _, err := io.ReadFull(section.Open(), im.memory[start:end]); err != nil {
		return fmt.Errorf("reading section %s: %w", section.Name, err)
	}
	return nil
}

// A Footprint is the code that a function needs: its own and that of everything it can call.
type Footprint struct {
	Bytes     int
	SoftFloat []string // the floating-point routines of libgcc among them
}

// softFloat matches libgcc's names, such as __gtsf2, __mulsf3, __fixsfsi and __floatsidf.
var softFloat = regexp.MustCompile(`^__[a-z]+[sdt]f([0-9]|[sd]i)?$`)

// Footprint follows the direct calls of a function, whether or not any input reaches them.
func (im *Image) Footprint(name string) Footprint {
	var footprint Footprint
	seen := map[uint32]bool{}
	var visit func(fn function)
	visit = func(fn function) {
		if seen[fn.start] {
			return
		}
		seen[fn.start] = true
		footprint.Bytes += int(fn.size)
		if softFloat.MatchString(fn.name) {
			footprint.SoftFloat = append(footprint.SoftFloat, fn.name)
		}
		for _, target := range im.jumps(fn) {
			if callee, ok := im.byAddress[target]; ok {
				visit(callee)
			}
		}
	}
	visit(im.functions[name])
	slices.Sort(footprint.SoftFloat)
	return footprint
}

// jumps lists the targets of a function's jal instructions and auipc-jalr pairs.
func (im *Image) jumps(fn function) []uint32 {
	var targets []uint32
	var previous word
	for pc := fn.start; pc+4 <= fn.start+fn.size; pc += 4 {
		w := word(binary.LittleEndian.Uint32(im.memory[pc-ImageBase:]))
		switch {
		case w.opcode() == opJAL:
			targets = append(targets, pc+w.immJ())
		case w.opcode() == opJALR && previous.opcode() == opAUIPC && previous.rd() == w.rs1():
			targets = append(targets, pc-4+previous.immU()+w.immI())
		}
		previous = w
	}
	return targets
}
