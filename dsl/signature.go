package dsl

import (
	"fmt"
	"reflect"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// A Uint32 is an operand or result that Dst holds as an unsigned integer. An Int there is an int32.
type Uint32 struct{ Int }

// A Uint16 is an operand or result that a 16-bit Dst holds as an unsigned integer. A result keeps its low 16 bits.
type Uint16 struct{ Int }

// AsUint32 returns the same bits as a result for a Dst of uint32, at no cost.
func (i Int) AsUint32() Uint32 { return Uint32{i} }

// AsUint16 returns the same bits as a result for a Dst of uint16, at no cost.
func (i Int) AsUint16() Uint16 { return Uint16{i} }

// A Count is a run-time scalar that is an unsigned integer. A plain Scalar there is the bits of an fp32.
type Count struct{ Scalar }

// An IntScalar is a run-time scalar that is a two's complement integer. Its methods still treat it as unsigned.
type IntScalar struct{ Scalar }

// An InitFloat is an argument of the init, which puts those bits of an fp32 in a programmable register for every later call.
type InitFloat struct{ Float }

// An InitInt is an InitFloat for a two's complement integer.
type InitInt struct{ Int }

// A parameter describes one of the types that a body can take.
type parameter struct {
	source ir.Op // Input, Param or InitArgument
	number ir.Number
	wrap   func(handle) any
}

var parameters = map[reflect.Type]parameter{
	reflect.TypeFor[Float]():     {ir.Input, ir.Real, func(h handle) any { return Float{h} }},
	reflect.TypeFor[Int]():       {ir.Input, ir.Int32, func(h handle) any { return Int{h} }},
	reflect.TypeFor[Uint32]():    {ir.Input, ir.Uint32, func(h handle) any { return Uint32{Int{h}} }},
	reflect.TypeFor[Uint16]():    {ir.Input, ir.Uint16, func(h handle) any { return Uint16{Int{h}} }},
	reflect.TypeFor[Scalar]():    {ir.Param, ir.Real, func(h handle) any { return Scalar{h} }},
	reflect.TypeFor[Count]():     {ir.Param, ir.Uint32, func(h handle) any { return Count{Scalar{h}} }},
	reflect.TypeFor[IntScalar](): {ir.Param, ir.Int32, func(h handle) any { return IntScalar{Scalar{h}} }},
	reflect.TypeFor[InitFloat](): {ir.InitArgument, ir.Real, func(h handle) any { return InitFloat{Float{h}} }},
	reflect.TypeFor[InitInt]():   {ir.InitArgument, ir.Int32, func(h handle) any { return InitInt{Int{h}} }},
}

// Signature says what the kernel takes and returns. Build reports a Body that has none.
func (k *Kernel) Signature() ir.Signature {
	signature, _ := signatureOf(k.Body, k.Dst)
	return signature
}

func signatureOf(body any, only arch.Format) (s ir.Signature, err error) {
	t := reflect.TypeOf(body)
	if t == nil || t.Kind() != reflect.Func || t.NumOut() != 1 || parameters[t.Out(0)].source != ir.Input {
		return s, fmt.Errorf("make it a function that returns one Float, Int, Uint32 or Uint16")
	}
	s.Result = parameters[t.Out(0)].number
	for i := range t.NumIn() {
		switch p := parameters[t.In(i)]; {
		case p.source == ir.Input && s.Scalars == nil:
			s.Operands = append(s.Operands, p.number)
		case p.source == ir.Param && s.InitScalars == 0:
			s.Scalars = append(s.Scalars, p.number)
		case p.source == ir.InitArgument:
			s.Scalars, s.InitScalars = append(s.Scalars, p.number), s.InitScalars+1
		default:
			return s, fmt.Errorf("parameter %d cannot stand there: take Float, Int, Uint32 or Uint16 operands, "+
				"then any Scalar, Count or IntScalar, then any InitFloat or InitInt", i+1)
		}
	}
	switch {
	case len(s.Operands) < 1 || len(s.Operands) > ir.MaxOperands || t.NumIn() > ir.MaxInputs:
		return s, fmt.Errorf("take 1 to %d operands from Dst, and at most %d parameters in all", ir.MaxOperands, ir.MaxInputs)
	case len(s.Formats()) == 0:
		return s, fmt.Errorf("no Dst holds both 16-bit and 32-bit integers: use one width")
	}
	if s.Only = only; len(s.Formats()) == 0 {
		return s, fmt.Errorf("the kernel's Dst is %s, which cannot hold that: leave Dst out", only)
	}
	return s, nil
}

// call runs a body, whose signature is sound, on new values.
func (b *builder) call(body any, at ir.Pos) handle {
	f := reflect.ValueOf(body)
	args := make([]reflect.Value, f.Type().NumIn())
	for i := range args {
		p, index := parameters[f.Type().In(i)], i
		if p.source != ir.Input {
			index -= len(b.program.Operands)
		}
		h := b.emitAux(p.source, uint32(index))
		h.value.Name, h.value.Stack = ir.InputName(i), []ir.Frame{{Pos: at}}
		if p.source != ir.Param && p.number != ir.Real {
			h.value.Type = ir.Int
		}
		args[i] = reflect.ValueOf(p.wrap(h))
	}
	return f.Call(args)[0].Interface().(wrapper).unwrap()
}
