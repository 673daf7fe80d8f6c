package ulp

import "math"

// Table-driven log2 and exp2 in float64, for whole batches. Together they give
// 2^(y*log2 x) to about 2^-40, which is 2e-5 ULP of fp32. Every multiply-add is
// fused explicitly, so that all platforms compute the same bits.

const (
	tableBits = 8
	tableSize = 1 << tableBits

	// logOrigin starts the reduced interval, near sqrt(1/2), so that 1 is the middle of a cell.
	logOrigin    = 0x3f350000 - 1<<(logCellShift-1)
	logCellShift = 23 - tableBits

	// expShift rounds a sum to a multiple of 1/tableSize.
	expShift = 0x1.8p52 / tableSize
	// expLimit keeps 2^t within float64 and far outside fp32. It is no integer, or 2^t would look exact.
	expLimit = 1000.3

	ln2 = math.Ln2
)

// Taylor coefficients, highest first: log2(1+r)/r and (2^r - 1)/r, for |r| <= 2^-9.
var (
	logSeries = [...]float64{1 / (5 * ln2), -1 / (4 * ln2), 1 / (3 * ln2), -1 / (2 * ln2), 1 / ln2}
	expSeries = [...]float64{ln2 * ln2 * ln2 / 6, ln2 * ln2 / 2, ln2}
)

type logCell struct{ inverse, log2 float64 }

var logTable, expTable = buildTables()

func buildTables() (logs [tableSize]logCell, exps [tableSize]float64) {
	// Platforms differ in the last bit of math's functions; 48 bits hide that.
	const kept precision = 48
	for i := range tableSize {
		middle := Bits(logOrigin + i<<logCellShift + 1<<(logCellShift-1)).Float()
		inverse := fp32.round(1 / middle)
		logs[i] = logCell{inverse, kept.round(math.Log(inverse) * -math.Log2E)}
		exps[i] = kept.round(math.Exp2(float64(i) / tableSize))
	}
	return logs, exps
}

// log2Portable sets out to log2|x|, exactly so for powers of two. Lanes that are not normal get junk.
func log2Portable(x []uint32, out []float64) {
	out = out[:len(x)]
	for i, bits := range x {
		offset := bits&^signBit - logOrigin
		cell := &logTable[offset>>logCellShift%tableSize]
		r := math.FMA(Bits(offset&mantissaField+logOrigin).Float(), cell.inverse, -1)
		p := math.FMA(logSeries[0], r, logSeries[1])
		p = math.FMA(p, r, logSeries[2])
		p = math.FMA(p, r, logSeries[3])
		p = math.FMA(p, r, logSeries[4])
		out[i] = math.FMA(p, r, cell.log2+float64(int32(offset)>>23))
	}
}

// exp2Portable replaces t by 2^(y*t), exactly so for integers. y is as long as t, or one word.
// Lanes whose product is NaN get junk.
func exp2Portable(y []uint32, t []float64) {
	lane := laneMask(y)
	for i := range t {
		v := float64(Bits(y[i&lane]).Float() * t[i])
		if !(math.Abs(v) < expLimit) {
			v = math.Copysign(expLimit, v)
		}
		shifted := v + expShift
		r := v - (shifted - expShift)
		k := math.Float64bits(shifted)
		scale := math.Float64frombits(math.Float64bits(expTable[k%tableSize]) + k>>tableBits<<52)
		p := math.FMA(expSeries[0], r, expSeries[1])
		p = math.FMA(p, r, expSeries[2])
		t[i] = math.FMA(p, r*scale, scale)
	}
}

// laneMask turns a lane's index into an index of y, which may be one word for all lanes.
func laneMask(y []uint32) int {
	if len(y) == 1 {
		return 0
	}
	return -1
}

func log2Lanes(x []uint32, out []float64) { log2Portable(x, out) }
func exp2Lanes(y []uint32, t []float64)   { exp2Portable(y, t) }
