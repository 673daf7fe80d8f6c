package dsl

import "github.com/sfpugen/sfpugen/ir"

// These questions let a body take the cheapest way on each chip without naming one.

// IEEESpecials reports whether Mad keeps the sign of zero and returns one NaN, 0x7fc00000, as on Blackhole.
func (t Target) IEEESpecials() bool { return t.Chip.IEEESpecials }

// HasSignedShift reports whether ShiftRightSigned is one instruction.
func (t Target) HasSignedShift() bool { return ir.ShiftSigned.On(t.Chip) }

// HasGreater reports whether Greater, Less and GreaterMask are one instruction.
func (t Target) HasGreater() bool { return ir.Greater.On(t.Chip) }

// HasApproxRecip reports whether ApproxRecip is one instruction.
func (t Target) HasApproxRecip() bool { return ir.ApproxRecip.On(t.Chip) }

// HasMul23 reports whether Mul23Low and Mul23High can be used.
func (t Target) HasMul23() bool { return ir.Mul23Low.On(t.Chip) }
