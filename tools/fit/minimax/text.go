package minimax

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Text returns a fit of the problem as lines of Go: its error, then each coefficient as a hex float.
func (p Problem) Text(fit Fit) string {
	label := "x^"
	if p.Form != nil {
		label = "c"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "// error %.4g = 2^%.2f\n", fit.Error, math.Log2(fit.Error))
	for i, c := range fit.Coefficients {
		fmt.Fprintf(&text, "%s, // %s%d: %.9g\n", hexFloat(c), label, i, c)
	}
	return text.String()
}

func hexFloat(value float64) string {
	return strings.NewReplacer("p+0", "p", "p+", "p", "p-0", "p-").Replace(strconv.FormatFloat(value, 'x', -1, 64))
}
