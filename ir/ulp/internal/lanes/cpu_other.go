//go:build !amd64

package lanes

const (
	hasVector   = false
	unreachable = "lanes: no vector code on this platform"
)

func log2AVX2(*uint32, *float64, int)      { panic(unreachable) }
func exp2AVX2(*uint32, int, *float64, int) { panic(unreachable) }

func finishPowAVX2(*uint32, int, *uint32, int, *float64, int, *List) int { panic(unreachable) }

func triageAVX2(*Triage, *uint32, int, *uint32, *float64, *float64, *uint64, int, *List) int {
	panic(unreachable)
}

func curveAVX2(_, _, _, _, _ *float64, _ int) { panic(unreachable) }

func contraryAVX2(*uint32, *float64, int, *List) int { panic(unreachable) }
