package pow

import (
	"fmt"
	"iter"
	"math/bits"
	"strings"
)

// A proof computes with sets of 32-bit words, so that one evaluation covers many inputs.
// An operation's result holds every word that the chip can give for arguments from the
// sets, and perhaps more. So whatever is true of all of the result is true on the chip.

// Fields of an fp32.
const (
	Sign      = 0x80000000
	Infinity  = 0x7f800000
	Mantissa  = 0x007fffff
	magnitude = 0x7fffffff
	all       = 0xffffffff
)

// A Piece is the words from Lo to Hi, read without sign, that have 0 in the bits of Zeros and 1 in those of Ones.
type Piece struct{ Lo, Hi, Zeros, Ones uint32 }

// A Class is a kind of float. As an integer, a small positive number is Subnormal and a small negative one NaN.
type Class int

// The classes, in order of magnitude.
const (
	Zero Class = iota
	Subnormal
	Normal
	Infinite
	NaN
	classes
)

// classStart has the first word of each class, positive and then negative, and a last entry that wraps.
var classStart = [2*classes + 1]uint32{0, 1, Mantissa + 1, Infinity, Infinity + 1, Sign, Sign + 1, Sign + Mantissa + 1, Sign + Infinity, Sign + Infinity + 1}

// ClassOf returns a word's class.
func ClassOf(word uint32) (c Class) {
	for c < NaN && word&magnitude >= classStart[c+1] {
		c++
	}
	return c
}

func slot(word uint32) int { return int(ClassOf(word)) + int(word>>31)*int(classes) }

// A Set has at most one Piece for each sign and class. The zero Set is empty.
type Set struct {
	used   uint16
	pieces [2 * classes]Piece
}

// SetOf returns the set of some words, or of a few more.
func SetOf(words ...uint32) (s Set) {
	for _, word := range words {
		s.Add(Piece{Lo: word, Hi: word})
	}
	return s
}

// SetFrom returns the set of some pieces.
func SetFrom(pieces ...Piece) (s Set) {
	for _, p := range pieces {
		s.Add(p)
	}
	return s
}

// Add puts a piece's words into the set.
func (s *Set) Add(p Piece) {
	for i, last := slot(p.Lo), slot(p.Hi); i <= last; i++ {
		part := Piece{max(p.Lo, classStart[i]), min(p.Hi, classStart[i+1]-1), p.Zeros, p.Ones}
		if !part.tighten() {
			continue
		}
		if old := s.pieces[i]; s.used>>i&1 != 0 {
			part = Piece{min(old.Lo, part.Lo), max(old.Hi, part.Hi), old.Zeros & part.Zeros, old.Ones & part.Ones}
		}
		s.pieces[i], s.used = part, s.used|1<<i
	}
}

// Join puts another set's words into the set.
func (s *Set) Join(other *Set) {
	for p := range other.Pieces() {
		s.Add(p)
	}
}

// tighten lets the range and the known bits inform each other. It returns false if they show the piece to be empty.
func (p *Piece) tighten() bool {
	shared := uint32(uint64(all) << bits.Len32(p.Lo^p.Hi))
	p.Zeros, p.Ones = p.Zeros|shared&^p.Lo, p.Ones|shared&p.Lo
	p.Lo, p.Hi = max(p.Lo, p.Ones), min(p.Hi, ^p.Zeros)
	return p.Lo <= p.Hi && p.Zeros&p.Ones == 0
}

// Pieces yields the set's pieces, each of one sign and class.
func (s *Set) Pieces() iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for used := s.used; used != 0 && yield(s.lowest(used)); used &= used - 1 {
		}
	}
}

// lowest returns the piece in the lowest of some slots.
func (s *Set) lowest(slots uint16) Piece { return s.pieces[bits.TrailingZeros16(slots)] }

// Hull returns one piece that covers the set, which must not be empty.
func (s *Set) Hull() Piece {
	hull := Piece{all, 0, all, all}
	for p := range s.Pieces() {
		hull = Piece{min(hull.Lo, p.Lo), max(hull.Hi, p.Hi), hull.Zeros & p.Zeros, hull.Ones & p.Ones}
	}
	return hull
}

// Has reports whether the word is in the set.
func (s *Set) Has(word uint32) bool {
	i := slot(word)
	p := s.pieces[i]
	return s.used>>i&1 != 0 && p.Lo <= word && word <= p.Hi && word&p.Zeros == 0 && ^word&p.Ones == 0
}

// Is reports whether the set holds this word and no other.
func (s *Set) Is(word uint32) bool {
	i := slot(word)
	return s.used == 1<<i && s.pieces[i].Lo == word && s.pieces[i].Hi == word
}

// Only reports whether the set has words of this class, of either sign, and no others.
func (s *Set) Only(c Class) bool { return s.used != 0 && s.used&^(1<<c|1<<(c+classes)) == 0 }

func (p Piece) String() string {
	if p.Lo == p.Hi {
		return fmt.Sprintf("0x%08x", p.Lo)
	}
	return fmt.Sprintf("0x%08x to 0x%08x", p.Lo, p.Hi)
}

func (s Set) String() string {
	var pieces []string
	for p := range s.Pieces() {
		pieces = append(pieces, p.String())
	}
	return strings.Join(pieces, " or ")
}

func (s *Set) finite() bool {
	const others = 1<<Infinite | 1<<NaN
	return s.used&(others|others<<classes) == 0
}
