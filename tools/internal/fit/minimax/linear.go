package minimax

import (
	"math"
	"slices"
)

// A fit must have the same bits on every processor, and a search can turn on the last bit of a sum.
// Libraries choose their order of summation by processor, so the little algebra that is needed is here.
// Go may fuse a product into a sum unless it is converted first, which is why this package converts each one.

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

func scaled(factor float64, v []float64) []float64 {
	product := make([]float64, len(v))
	for i := range v {
		product[i] = factor * v[i]
	}
	return product
}

func transposed(rows [][]float64) [][]float64 {
	columns := make([][]float64, len(rows[0]))
	for _, row := range rows {
		for j, v := range row {
			columns[j] = append(columns[j], v)
		}
	}
	return columns
}

// solve returns the x with dot(rows[i], x) = wants[i], by Gaussian elimination with partial pivoting.
// If the rows are dependent, x is not finite.
func solve(rows [][]float64, wants []float64) []float64 {
	n := len(rows)
	system := make([][]float64, n)
	for i, row := range rows {
		system[i] = append(slices.Clip(row), wants[i])
	}
	for j := range n {
		for i := j + 1; i < n; i++ {
			if math.Abs(system[i][j]) > math.Abs(system[j][j]) {
				system[i], system[j] = system[j], system[i]
			}
		}
		for _, row := range system[j+1:] {
			factor := row[j] / system[j][j]
			for k := j + 1; k <= n; k++ {
				row[k] -= float64(factor * system[j][k])
			}
		}
	}
	x := make([]float64, n)
	for j := n - 1; j >= 0; j-- {
		x[j] = (system[j][n] - dot(system[j][j+1:n], x[j+1:])) / system[j][j]
	}
	return x
}
