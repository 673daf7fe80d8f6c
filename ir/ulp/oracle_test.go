package ulp_test

import "math/big"

// An oracle in 160-bit arithmetic that shares nothing with the references: plain series, no tables.

const oracleBits = 160

func wide(v float64) *big.Float { return new(big.Float).SetPrec(oracleBits).SetFloat64(v) }

func negligible(term, sum *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < sum.MantExp(nil)-oracleBits
}

// lnNear1 is 2 atanh((m-1)/(m+1)).
func lnNear1(m *big.Float) *big.Float {
	s := wide(0).Quo(wide(0).Sub(m, wide(1)), wide(0).Add(m, wide(1)))
	square, power, sum := wide(0).Mul(s, s), wide(0).Set(s), wide(0).Set(s)
	for k := 3.0; !negligible(power, sum); k += 2 {
		power.Mul(power, square)
		sum.Add(sum, wide(0).Quo(power, wide(k)))
	}
	return sum.Add(sum, sum)
}

var oracleLn2 = lnNear1(wide(2))

func oracleLog2(x float64) *big.Float {
	m := wide(0)
	exponent := wide(x).MantExp(m)
	if m.Cmp(wide(0.75)) < 0 {
		m.Add(m, m)
		exponent--
	}
	log := lnNear1(m)
	return log.Quo(log, oracleLn2).Add(log, wide(float64(exponent)))
}

func oracleExp2(t *big.Float) *big.Float {
	whole, _ := t.Int64()
	r := wide(0).Sub(t, wide(float64(whole)))
	r.Mul(r, oracleLn2)
	term, sum := wide(1), wide(1)
	for k := 1.0; !negligible(term, sum); k++ {
		term.Mul(term, r).Quo(term, wide(k))
		sum.Add(sum, term)
	}
	return sum.SetMantExp(sum, int(whole))
}

func oraclePow(x, y float64) *big.Float {
	log := oracleLog2(x)
	return oracleExp2(log.Mul(log, wide(y)))
}

// fp32Error returns |got - exact| in ULPs of fp32.
func fp32Error(got float64, exact *big.Float) float64 {
	difference := wide(0).Sub(wide(got), exact)
	err, _ := difference.SetMantExp(difference, 24-exact.MantExp(nil)).Abs(difference).Float64()
	return err
}
