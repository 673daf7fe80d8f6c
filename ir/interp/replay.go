package interp

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
)

const replaySlots = 32

// A Replay is the buffer that REPLAY records into and plays from. The zero value is empty.
type Replay struct {
	words    [replaySlots]uint32
	recorded [replaySlots]bool
}

// Expand returns the words that a stream executes, without its REPLAY instructions.
// What it records stays in the buffer for later streams.
func (r *Replay) Expand(words []uint32) ([]uint32, error) {
	const records, alsoExecutes, unusedBits = 1, 2, 0xc
	expanded := make([]uint32, 0, len(words))
	for at := 0; at < len(words); at++ {
		word := words[at]
		if arch.Opcode(word>>24) != opReplay {
			expanded = append(expanded, word)
			continue
		}
		first, count := int(word>>14&0x3ff), int(word>>4&0x3ff)
		if first >= replaySlots || count < 1 || count > replaySlots || word&unusedBits != 0 {
			return nil, fmt.Errorf("REPLAY word %#08x at position %d is not modelled", word, at)
		}
		if word&records != 0 {
			if at+count >= len(words) {
				return nil, fmt.Errorf("REPLAY at position %d records %d words, but only %d follow", at, count, len(words)-at-1)
			}
			r.record(first, words[at+1:][:count])
			at += count
			if word&alsoExecutes == 0 {
				continue
			}
		}
		for i := range count {
			slot := (first + i) % replaySlots
			if !r.recorded[slot] {
				return nil, fmt.Errorf("REPLAY at position %d plays slot %d, which nothing recorded", at, slot)
			}
			expanded = append(expanded, r.words[slot])
		}
	}
	return expanded, nil
}

func (r *Replay) record(first int, words []uint32) {
	for i, word := range words {
		slot := (first + i) % replaySlots
		r.words[slot], r.recorded[slot] = word, true
	}
}
