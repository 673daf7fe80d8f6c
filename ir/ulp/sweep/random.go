package sweep

import (
	"math/bits"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// random is the wyrand generator: one multiplication a draw, and the same stream everywhere.
type random uint64

func newRandom(seed, stream uint64) random {
	fromSeed, fromStream := random(seed), random(^stream)
	return random(fromSeed.next() ^ bits.RotateLeft64(fromStream.next(), 32))
}

func (r *random) next() uint64 {
	*r += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*r), uint64(*r)^0xe7037ed1a0b428db)
	return high ^ low
}

func (r *random) below(n uint64) uint64 {
	high, _ := bits.Mul64(r.next(), n)
	return high
}

func (r *random) between(lo, hi float64) float64 {
	return lo + float64((hi-lo)*float64(int64(r.next()>>11))*0x1p-53)
}

// width returns a power of two from 2^lo to 2^hi.
func (r *random) width(lo, hi uint64) uint32 { return 1 << (lo + r.below(hi-lo+1)) }

func (r *random) sign() uint32 { return uint32(r.next()) & float.SignBit }

// magnitude returns a positive number from 2^lo up to 2^hi, evenly over bit patterns.
func (r *random) magnitude(lo, hi int) uint32 {
	return uint32(lo+127)<<23 + uint32(r.below(uint64(hi-lo)<<23))
}

func pick[T any](r *random, from []T) T { return from[r.below(uint64(len(from)))] }
