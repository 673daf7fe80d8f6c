package sweep

import "math/bits"

// goldenRatio is 2^64 divided by that ratio. Multiplying by it spreads neighbouring numbers evenly.
const goldenRatio = 0x9e3779b97f4a7c15

// A ledger is a hash table of the lanes that have been drawn from each cell.
type ledger struct {
	entries []ledgerEntry
	used    int
}

type ledgerEntry struct {
	key   uint64
	lanes uint64 // zero in a free entry
}

// grow makes room for so many cells.
func (l *ledger) grow(cells uint64) {
	old, size := l.entries, uint64(1)<<bits.Len64(max(cells, 4)*3/2) // a smaller table could fill up
	if size <= uint64(len(old)) {
		return
	}
	l.entries, l.used = make([]ledgerEntry, size), 0
	for _, e := range old {
		if e.lanes != 0 {
			l.claim(e.key, e.lanes)
		}
	}
}

// start returns where the search for a key starts.
func (l *ledger) start(key uint64) uint64 {
	key *= goldenRatio
	entry, _ := bits.Mul64((key^key>>32)*goldenRatio, uint64(len(l.entries)))
	return entry
}

func (l *ledger) find(key uint64) *ledgerEntry {
	entry := l.start(key)
	for l.entries[entry].lanes != 0 && l.entries[entry].key != key {
		entry = (entry + 1) & uint64(len(l.entries)-1)
	}
	return &l.entries[entry]
}

// claim records some lanes of a cell, and returns those of them that are new.
func (l *ledger) claim(key uint64, lanes uint64) uint64 {
	if lanes == 0 {
		return 0
	}
	if 3*l.used >= 2*len(l.entries) {
		l.grow(uint64(len(l.entries)) + 2)
	}
	e := l.find(key)
	if e.lanes == 0 {
		l.used++
	}
	lanes &^= e.lanes
	e.key, e.lanes = key, e.lanes|lanes
	return lanes
}

// has returns the recorded lanes of a cell. It changes nothing, so goroutines can share a ledger.
func (l *ledger) has(key uint64) uint64 {
	if l.used == 0 {
		return 0
	}
	return l.find(key).lanes
}

func (l *ledger) reset() {
	clear(l.entries)
	l.used = 0
}

// fetch reads the memory that a search for the key starts with.
func (l *ledger) fetch(key uint64) uint64 {
	if l.used == 0 {
		return 0
	}
	return l.entries[l.start(key)].lanes
}
