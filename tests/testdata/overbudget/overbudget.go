// Package overbudget holds a kernel that no schedule can fit into eight registers:
//
//	go run ./tools/sfpugen check ./tests/testdata/overbudget
package overbudget

import . "github.com/sfpugen/sfpugen/dsl"

// Overbudget is the kernel that does not fit.
var Overbudget = Define(Kernel{Name: "overbudget", Body: thereAndBack})

// thereAndBack makes ten values, each from the one before, and then uses them in
// reverse, starting from the last. So in any order all ten are live at once, and
// none is a constant or an input that could be loaded again.
func thereAndBack(x Float) Float {
	a := Mad(x, x, x)
	b := Mad(a, a, a)
	c := Mad(b, b, b)
	d := Mad(c, c, c)
	e := Mad(d, d, d)
	f := Mad(e, e, e)
	g := Mad(f, f, f)
	h := Mad(g, g, g)
	i := Mad(h, h, h)
	j := Mad(i, i, i)
	sum := Mad(j, i, h)
	sum = Mad(sum, g, f)
	sum = Mad(sum, e, d)
	sum = Mad(sum, c, b)
	return Mul(sum, a)
}
