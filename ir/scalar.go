package ir

// MaxTrips bounds the trips of one loop when it is interpreted, so that one that never ends is an error.
const MaxTrips = 1 << 16

// Arguments holds the run-time scalars of a call, and then those of its init.
type Arguments []uint32

// At returns one of them. Those that were not given are zero.
func (a Arguments) At(index int) uint32 {
	if index < len(a) {
		return a[index]
	}
	return 0
}

// Scalars holds the scalar values of a body during one call, by ID.
type Scalars []uint32

// NewScalars computes every scalar of the body, with each loop on its first trip.
func NewScalars(b *Body, arguments Arguments) Scalars {
	scalars := make(Scalars, len(b.Values))
	for _, v := range b.Values {
		if v.Op == Param || v.Op == InitArgument {
			scalars[v.ID] = arguments.At(int(v.Aux))
		} else if v.Type == Scalar {
			scalars.compute(v)
		}
	}
	return scalars
}

// StartTrip sets a loop's scalar, and computes again the scalars that follow from it.
func (s Scalars) StartTrip(b *Body, loop *Value, value uint32) {
	s[loop.ID] = value
	for _, v := range b.Values[loop.ID+1:] {
		if v.Op == EndLoop && v.Args[0] == loop {
			return
		}
		if v.Type == Scalar && v.Op != Param {
			s.compute(v)
		}
	}
}

func (s Scalars) compute(v *Value) {
	arg := func(i int) uint32 { return s[v.Args[i].ID] }
	switch {
	case v.Op == ScalarConst:
		s[v.ID] = v.Aux
	case v.Op == Loop:
		s[v.ID] = arg(0)
	case v.Op == ScalarSelect && arg(0) != 0:
		s[v.ID] = arg(1)
	case v.Op == ScalarSelect:
		s[v.ID] = arg(2)
	default:
		s[v.ID] = v.Op.Info().Eval(arg(0), arg(1))
	}
}

// Repeat runs trip once for each trip of the loop that end closes.
func (s Scalars) Repeat(b *Body, end *Value, trip func() error) error {
	loop, next := end.Args[0], end.Args[1]
	value := s[loop.Args[0].ID]
	for trips := 0; value != 0; trips++ {
		if trips == MaxTrips {
			return Errorf(loop.Pos(), "the loop has not ended after %d trips: its scalar must reach zero", MaxTrips)
		}
		s.StartTrip(b, loop, value)
		if err := trip(); err != nil {
			return err
		}
		value = s[next.ID]
	}
	return nil
}

// Choose returns the index of the body that runs for some run-time scalars, and that body's scalars.
func (p *Program) Choose(arguments ...uint32) (int, Scalars) {
	for i := 0; ; i++ {
		scalars := NewScalars(p.Bodies[i], arguments)
		holds := true
		for _, guard := range p.Bodies[i].Guards {
			holds = holds && scalars[guard.ID] != 0
		}
		if holds {
			return i, scalars
		}
	}
}

// PossibleBits returns the bits that a scalar can have set, as far as its last few operations show.
func (v *Value) PossibleBits() uint32 { return v.possibleBits(8) }

func (v *Value) possibleBits(depth int) uint32 {
	arg := func(i int) uint32 { return v.Args[i].possibleBits(depth - 1) }
	switch {
	case v.Op == ScalarConst:
		return v.Aux
	case depth == 0:
	case v.Op == ScalarAnd:
		return arg(0) & arg(1)
	case v.Op == ScalarOr || v.Op == ScalarXor:
		return arg(0) | arg(1)
	case v.Op == ScalarSelect:
		return arg(1) | arg(2)
	case (v.Op == ScalarShl || v.Op == ScalarShr) && v.Args[1].Op == ScalarConst:
		return v.Op.Info().Eval(arg(0), v.Args[1].Aux)
	}
	return ^uint32(0)
}
