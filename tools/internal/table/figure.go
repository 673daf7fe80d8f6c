package table

import (
	"math"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// ULP prints an error to the 0.001 ULP that references vouch for.
func ULP(err float64) string { return sweep.ErrorText(err) }

// Cycles prints cycles per row, which come in eighths.
func Cycles(cycles float64) string {
	return strconv.FormatFloat(math.Round(1000*cycles)/1000, 'f', -1, 64)
}

// Count prints a count with thousands marks.
func Count(n uint64) string { return message.NewPrinter(language.English).Sprint(n) }
