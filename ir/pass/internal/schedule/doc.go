// Package schedule orders straight-line code so that it takes few cycles and fits the registers.
//
// A multiply-add's result is ready a cycle late. Other work can fill that cycle, but work
// that starts early keeps more values live. Here is x^4 + y^4, with the count of live values:
//
//	as written          with 2 registers
//	x = load    1       x = load    1
//	a = x*x     1       a = x*x     1
//	(wait)              y = load    2
//	b = a*a     1       c = y*y     2
//	y = load    2       b = a*a     2
//	c = y*y     2       d = c*c     2
//	(wait)              (wait)
//	d = c*c     2       b + d       1
//	(wait)
//	b + d       1
//
// The method is simulated annealing. It starts from the order given, and tries two kinds of random move:
//
//   - Shift: move an instruction up or down, with whatever the data flow ties to it (shift.go).
//   - Share: constants and inputs, called sources, can be loaded again at any time. Let a use of one
//     share the load of the use before it, which saves a cycle and holds a register, or the reverse (share.go).
//
// An order costs a cycle for each instruction, for each wait and for each copy that a two-address
// write forces, and a penalty wherever more values are live than fit (cost.go). A move that lowers
// the cost is kept. One that raises it is kept by chance, less often as the search goes on (anneal.go).
// Once an order fits, any registers left over go to sources that then stay loaded for the whole row loop.
//
// Only integers and a fixed seed steer the search, and no constant's value does, so the
// result is the same everywhere and survives a change of coefficient.
package schedule
