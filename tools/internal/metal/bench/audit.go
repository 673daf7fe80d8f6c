package bench

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
)

// issue runs the scalar code, and audits each new path through it, since a fault may lie on one scalar's branch.
func (k *ForeignKernel) issue(scalars []uint32) (Stream, error) {
	stream, err := k.Stream(ArgsFor(scalars...))
	if err == nil {
		if _, seen := k.audited.LoadOrStore(path(stream), true); !seen {
			err = k.audit(stream)
		}
	}
	if err != nil {
		return stream, fmt.Errorf("%s: %w", k.where, err)
	}
	return stream, nil
}

// path is a stream without the immediates through which scalars enter it.
func path(stream Stream) string {
	var key []byte
	for _, word := range slices.Concat(stream.Init.Words, stream.Call.Words) {
		switch arch.Opcode(word >> 24) {
		case arch.SFPLOADI:
			word &^= 0xffff
		case arch.SFPADDI, arch.SFPMULI:
			word &^= 0xffff00
		}
		key = binary.LittleEndian.AppendUint32(key, word)
	}
	return string(key)
}

// audit records a broken rule, with which the header can still be measured. It returns an error if it cannot be.
func (k *ForeignKernel) audit(stream Stream) error {
	// No kernel declares what the header may use, so it gets all that one could declare, and what its init leaves in L0 to L7.
	initRule := Rule{Writes: Shared{Registers: Programmable}}
	callRule := Rule{
		Reads:   Shared{Registers: stream.Init.Effects().Writes.Registers},
		Writes:  Shared{Replay: Everything.Replay},
		Counter: k.Call.Rows * arch.RowStride,
	}
	for row := range k.Call.Rows {
		callRule.Stores = append(callRule.Stores, row*arch.RowStride)
	}
	if k.shipped { // the rule is to work wherever the tree's own kernel does
		initRule.Writes, callRule.Writes, callRule.Reads, callRule.Wrapped = Everything, Everything, stream.Init.Effects().Writes, true
	}
	m := NewMachine(k.Chip, k.Call.Dst, arch.Lanes)
	fault, err := m.RunUnder(initRule, stream.Init)
	var results [2][]uint32
	for i := 0; i < len(results) && err == nil; i++ {
		for tile := range k.signature().Operands {
			m.SetTile(tile, []uint32{math.Float32bits(0.25), math.Float32bits(1.25), math.Float32bits(2.5), math.Float32bits(-5)})
		}
		m.SetCounter(0, 0)
		var broken string
		broken, err = m.RunUnder(callRule, stream.Call)
		fault, results[i] = cmp.Or(fault, broken), m.Tile(0)
	}
	if err != nil {
		return err
	}
	for row, address := range callRule.Stores {
		if fault == "" && !slices.Contains(m.Written(), address) || len(m.Written()) == 0 {
			return fmt.Errorf("the call stores nothing in row %d of tile 0: it must compute N = %d rows, and store them to tile out", row, k.Call.Rows)
		}
	}
	if fault == "" && !slices.Equal(results[0], results[1]) {
		fault = "a second call gives other results than the first: the call overwrites a register that it needs from the init, or reads one that nothing set"
	}
	if hazards := append(stream.Init.Hazards(), stream.Call.Hazards()...); len(hazards) > 0 {
		fault = hazards[0] + ", so the chip may give other results than these"
	}
	if fault != "" {
		k.faulty.Do(func() {
			k.header.mutex.Lock()
			defer k.header.mutex.Unlock()
			k.header.faults = append(k.header.faults, errors.New(k.where+": "+fault))
		})
	}
	return nil
}
