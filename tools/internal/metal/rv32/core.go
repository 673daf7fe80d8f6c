package rv32

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// StepLimit is how many instructions one call may execute. A tile of the slowest known kernel takes under 10,000.
const StepLimit = 1 << 21

const (
	stackBytes    = 16 << 10
	returnAddress = 4 // outside the image, so that reaching it ends a call
	regRA, regSP  = 1, 2
	regA0         = 10
	argumentRegs  = 8
)

// A Trace is what one call did.
type Trace struct {
	// Words are the Tensix instructions, inline or stored to the instruction buffer, before replay.
	Words []uint32
	// Scalars counts the RISC-V instructions, with those stores and the return.
	Scalars int
	// Fetched counts those and the inline Tensix instructions: all that the core spends a cycle on.
	Fetched int
	// BytesRun is the size of the code that ran at least once.
	BytesRun int
	Result   uint32
}

// A Core runs the functions of an image. Memory keeps its contents from call to call.
type Core struct {
	image  *Image
	memory []byte // the image, then the stack
	x      [32]uint32
	pc     uint32
	trace  Trace
	ran    []bool // by word of memory, during the current call
}

// NewCore returns a core with a fresh copy of the image.
func (im *Image) NewCore() *Core {
	padding := -len(im.memory) & 15
	memory := slices.Concat(im.memory, make([]byte, padding+stackBytes))
	return &Core{image: im, memory: memory, ran: make([]bool, len(memory)/4)}
}

// Call runs a function to its return.
func (c *Core) Call(name string, args ...uint32) (Trace, error) {
	fn, ok := c.image.functions[name]
	if !ok {
		return Trace{}, fmt.Errorf("the program has no function %s", name)
	}
	c.x, c.pc, c.trace = [32]uint32{}, fn.start, Trace{}
	onStack := args[copy(c.x[regA0:][:argumentRegs], args):]
	top := (len(c.memory) - 4*len(onStack)) &^ 15
	for i, arg := range onStack {
		binary.LittleEndian.PutUint32(c.memory[top+4*i:], arg)
	}
	c.x[regRA], c.x[regSP] = returnAddress, ImageBase+uint32(top)
	clear(c.ran)
	for range StepLimit {
		if c.pc == returnAddress {
			c.trace.Result = c.x[regA0]
			return c.trace, nil
		}
		if err := c.step(); err != nil {
			return Trace{}, fmt.Errorf("scalar code at %#x: %w", c.pc, err)
		}
	}
	return Trace{}, fmt.Errorf("the scalar code has not returned after %d instructions", StepLimit)
}

func (c *Core) step() error {
	code, err := c.bytes(c.pc, 4)
	if err != nil {
		return err
	}
	if ran := &c.ran[(c.pc-ImageBase)/4]; !*ran {
		*ran, c.trace.BytesRun = true, c.trace.BytesRun+4
	}
	c.trace.Fetched++
	w, next := word(binary.LittleEndian.Uint32(code)), c.pc+4
	if issued, ok := w.tensix(); ok {
		c.trace.Words, c.pc = append(c.trace.Words, issued), next
		return nil
	}
	c.trace.Scalars++
	a, b, rd, known := c.x[w.rs1()], c.x[w.rs2()], &c.x[w.rd()], true
	switch w.opcode() {
	case opLUI:
		*rd = w.immU()
	case opAUIPC:
		*rd = c.pc + w.immU()
	case opImm, opReg:
		*rd, known = w.compute(a, b)
	case opJAL:
		*rd, next = next, c.pc+w.immJ()
	case opJALR:
		*rd, next = next, (a+w.immI())&^1
	case opBranch:
		var taken bool
		if taken, known = w.taken(a, b); taken {
			next = c.pc + w.immB()
		}
	case opLoad:
		if known = w.funct3() != 3 && w.funct3() < 6; known {
			*rd, err = c.load(a+w.immI(), 1<<(w.funct3()&3), w.funct3() < 4)
		}
	case opStore:
		if known = w.funct3() < 3; known {
			err = c.store(a+w.immS(), 1<<w.funct3(), b)
		}
	case opFence:
	default:
		known = false
	}
	if !known {
		return fmt.Errorf("RISC-V instruction %#08x is not modelled", uint32(w))
	}
	if err == nil {
		c.x[0], c.pc = 0, next
	}
	return err
}

func (c *Core) bytes(address, size uint32) ([]byte, error) {
	offset := uint64(address - ImageBase)
	if offset+uint64(size) > uint64(len(c.memory)) {
		return nil, fmt.Errorf("address %#x is not modelled: only the program, its stack and the instruction buffer are", address)
	}
	if address%size != 0 {
		return nil, fmt.Errorf("address %#x is not a multiple of %d", address, size)
	}
	return c.memory[offset:][:size], nil
}

// inert picks the device registers that have no bearing on the vector unit.
func inert(address uint32) bool { return address-SyncBase < 3*4 || address-mopConfig < 9*4 }

func (c *Core) load(address, size uint32, signed bool) (uint32, error) {
	if inert(address) {
		return 0, nil
	}
	source, err := c.bytes(address, size)
	var buffer [4]byte
	copy(buffer[:], source)
	value := binary.LittleEndian.Uint32(buffer[:])
	if spare := 32 - 8*size; signed {
		value = uint32(int32(value<<spare) >> spare)
	}
	return value, err
}

func (c *Core) store(address, size, value uint32) error {
	if address == InstructionBuffer && size == 4 {
		c.trace.Words = append(c.trace.Words, value)
		return nil
	}
	if inert(address) {
		return nil
	}
	target, err := c.bytes(address, size)
	var buffer [4]byte
	binary.LittleEndian.PutUint32(buffer[:], value)
	copy(target, buffer[:])
	return err
}
