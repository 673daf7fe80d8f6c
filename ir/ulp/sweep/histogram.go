package sweep

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// histogramBins reaches to 2^24 ULP.
const histogramBins = 32 * 128

// A Histogram counts errors. A bin includes its upper edge; the first and last take all beyond them.
type Histogram [histogramBins]uint64

func binOf(ulp float64) int {
	bin := (int64(math.Float64bits(ulp))-lanes.FirstBinTop-1)>>lanes.BinShift + 1
	return int(min(max(bin, 0), histogramBins-1))
}

func binTop(bin int) float64 {
	return math.Float64frombits(lanes.FirstBinTop + uint64(bin)<<lanes.BinShift)
}

func (h *Histogram) above(bin int) (total uint64) {
	for _, n := range h[bin+1:] {
		total += n
	}
	return total
}

// MarshalJSON writes the bins that are not empty.
func (h *Histogram) MarshalJSON() ([]byte, error) {
	filled := map[int]uint64{}
	for bin, n := range h {
		if n != 0 {
			filled[bin] = n
		}
	}
	return json.Marshal(filled)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (h *Histogram) UnmarshalJSON(data []byte) error {
	var filled map[int]uint64
	if err := json.Unmarshal(data, &filled); err != nil {
		return err
	}
	for bin, n := range filled {
		if bin < 0 || bin >= histogramBins {
			return fmt.Errorf("histogram bin %d does not exist", bin)
		}
		h[bin] = n
	}
	return nil
}
