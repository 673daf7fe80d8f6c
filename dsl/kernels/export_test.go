package kernels

// PowLog2BF16 lets the tests hold this private piece to its error budget.
var PowLog2BF16 = powLog2BF16
