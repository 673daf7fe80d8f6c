package ulp

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

var numberSpellings = strings.NewReplacer("−", "-", "∞", "inf", "infinity", "inf")

// ParseNumber reads a decimal, a hex float (0x1.8p1), inf or nan, each with or without
// a sign, or a bit pattern: 0x and eight digits for fp32, or four for bf16.
func ParseNumber(text string) (float64, error) {
	number := numberSpellings.Replace(strings.ToLower(strings.TrimSpace(text)))
	if digits, isHex := strings.CutPrefix(number, "0x"); isHex && !strings.ContainsAny(digits, ".p") {
		bits, err := strconv.ParseUint(digits, 16, 32)
		switch {
		case err != nil, len(digits) != 4 && len(digits) != 8 && bits != 0:
			return 0, fmt.Errorf("%q is not a bit pattern: give 8 hex digits for fp32 or 4 for bf16", text)
		case len(digits) == 4:
			bits <<= 16
		}
		return Bits(bits).widen(), nil
	}
	switch number {
	case "nan", "+nan":
		return Bits(float.QuietNaNBits).widen(), nil
	case "-nan":
		return Bits(float.SignBit | float.QuietNaNBits).widen(), nil
	}
	if !strings.HasSuffix(number, "inf") {
		number = strings.TrimSuffix(number, "f") // as C writes it
	}
	wide, err := strconv.ParseFloat(number, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%q is not a number: write it like 1.5, -2e-3, 0x1.8p0, 0x3fc00000, inf or nan", text)
	}
	// Rounding twice can end on the wrong side of a tie.
	if narrow, err := strconv.ParseFloat(number, 32); err == nil && float32(wide) != float32(narrow) {
		return narrow, nil
	}
	return wide, nil
}

// ParseAs is ParseNumber for any kind of number. For an integer, 0x and any number of digits give its bits.
func ParseAs(number ir.Number, text string) (float64, error) {
	if digits, isHex := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "0x"); isHex && number != ir.Real {
		if word, err := strconv.ParseUint(digits, 16, number.Width()); err == nil {
			return Value(number, uint32(word)), nil
		}
		return 0, fmt.Errorf("%q is not the bits of a %s", text, number)
	}
	return ParseNumber(text)
}

// MaxPoints is the most values that ParseValues lists.
const MaxPoints = 1 << 22

// ParseValues reads the values of one operand:
//
//	LO:HI       every number from LO to HI
//	LO:HI:N     N points, evenly spaced
//	LO:HI:logN  N points, in equal ratios
//	A,B,C       a list, whose items may also be points
//	all         every bit pattern
func ParseValues(text string) (Values, error) { return ParseValuesAs(ir.Real, text) }

// ParseValuesAs is ParseValues for any kind of number.
func ParseValuesAs(number ir.Number, text string) (Values, error) {
	if strings.EqualFold(strings.TrimSpace(text), "all") {
		return Values{}, nil
	}
	items := strings.Split(strings.TrimSuffix(strings.TrimSpace(text), ","), ",")
	var values Values
	for _, item := range items {
		parsed, err := parseItem(number, item)
		switch {
		case err != nil:
			return Values{}, err
		case len(items) == 1:
			return parsed, nil
		case len(parsed.List) == 0:
			return Values{}, fmt.Errorf("the range %s cannot be part of a list: give it alone, or as points (LO:HI:N)", item)
		case len(values.List)+len(parsed.List) > MaxPoints:
			return Values{}, fmt.Errorf("a list holds at most %d values", MaxPoints)
		}
		values.List = append(values.List, parsed.List...)
	}
	return values, nil
}

func parseItem(number ir.Number, item string) (Values, error) {
	fields := strings.Split(strings.Replace(item, "..", ":", 1), ":")
	lo, err := ParseAs(number, fields[0])
	if err != nil || len(fields) == 1 {
		return Only(lo), err
	}
	hi, err := ParseAs(number, fields[1])
	switch {
	case err != nil:
		return Values{}, err
	case len(fields) > 3:
		return Values{}, fmt.Errorf("%q has too many parts: write LO:HI, LO:HI:N or LO:HI:logN", item)
	case math.IsNaN(lo) || math.IsNaN(hi):
		return Values{}, fmt.Errorf("the range %s cannot end at NaN", item)
	case lo > hi:
		return Values{}, fmt.Errorf("the range %s is reversed: write %s:%s", item, fields[1], fields[0])
	case len(fields) == 3:
		return parsePoints(lo, hi, strings.ToLower(strings.TrimSpace(fields[2])))
	case lo == hi:
		return Only(lo, hi), nil
	}
	return Values{Range: Range{lo, hi}}, nil
}

func parsePoints(lo, hi float64, count string) (Values, error) {
	digits, ratios := strings.CutPrefix(count, "log")
	n, err := strconv.Atoi(digits)
	switch {
	case err != nil || n < 2 || n > MaxPoints:
		return Values{}, fmt.Errorf("%q is not a number of points from 2 to %d, such as 1000 or log1000", count, MaxPoints)
	case math.IsInf(hi-lo, 0) || math.IsNaN(hi-lo):
		return Values{}, fmt.Errorf("points need finite ends, not %v and %v", lo, hi)
	case ratios && lo <= 0 && hi >= 0:
		return Values{}, fmt.Errorf("points in equal ratios cannot reach zero, as they would from %v to %v", lo, hi)
	}
	points := make([]float64, n)
	for i := range points {
		share := float64(i) / float64(n-1)
		points[i] = lo + float64((hi-lo)*share)
		if ratios {
			points[i] = lo * math.Pow(hi/lo, share)
		}
	}
	points[n-1] = hi
	return Only(points...), nil
}
