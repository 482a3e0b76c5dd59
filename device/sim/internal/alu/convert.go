package alu

import (
	"math"

	"github.com/llptx/llptx/device/internal/ptx"
	"github.com/llptx/llptx/device/sim/internal/ieee"
)

// convert is cvt. An integer result is extended to fill any register.
func convert(o *ptx.Opcode, to, from ptx.Type) Op {
	switch {
	case from == 0:
		return Op{}
	case o.Has("pack"):
		return packSaturated(o, to, from)
	case from.Float() && to.Float():
		return floatToFloat(o, to, from)
	case from.Float():
		return floatToInteger(o, to, from)
	}
	source := IntOf(from)
	if to.Float() {
		mode, _ := rounding(o, "")
		limit := limiterOf(o, formatOf(to))
		return op(Each(func(a, _, _ uint64) uint64 {
			negative := source.negative(a)
			return limit.apply(limit.format.FromInt(negative, choose(negative, -source.Extend(a), source.Extend(a)), mode))
		}), from)
	}
	target := IntOf(to)
	if o.Has("sat") {
		return op(Each(func(a, _, _ uint64) uint64 { return target.clamp(a, source) }), from)
	}
	return op(Each(func(a, _, _ uint64) uint64 { return target.Extend(source.Extend(a)) }), from)
}

func floatToInteger(o *ptx.Opcode, to, from ptx.Type) Op {
	mode, found := rounding(o, "i")
	if !found {
		return Op{}
	}
	limit, n := limiterOf(o, formatOf(from)), IntOf(to) // .sat is implied
	var ofNaN uint64
	if from == ptx.F64 || to.Bits() == 64 {
		ofNaN = n.Extend(1 << (to.Bits() - 1))
	}
	return op(Each(func(a, _, _ uint64) uint64 {
		switch x := ieee.Integral(limit.format.Value(limit.flush(a)), mode); {
		case math.IsNaN(x):
			return ofNaN
		case x >= float64(n.greatest()):
			return n.greatest()
		case x <= float64(int64(n.least())):
			return n.least()
		case x < 0:
			return uint64(int64(x))
		default:
			return uint64(x)
		}
	}), from)
}

func floatToFloat(o *ptx.Opcode, to, from ptx.Type) Op {
	source, target := formatOf(from), formatOf(to)
	mode, _ := rounding(o, "")
	if to == ptx.TF32 && o.Has("rna") {
		mode = ieee.NearestAway
	}
	integralMode, integral := rounding(o, "i")
	keepFinite := o.Has("satfinite")
	// .ftz concerns only the side that is f32.
	limit := limiterOf(o, target)
	input := limiter{format: source, ftz: limit.ftz && from == ptx.F32}
	limit.ftz = limit.ftz && to == ptx.F32
	one := func(a uint64) uint64 {
		x := source.Value(input.flush(a))
		if integral {
			x = ieee.Integral(x, integralMode)
		}
		r := target.Round(x, mode)
		if keepFinite && !math.IsNaN(x) && target.Abs(r) == target.Inf() {
			r--
		}
		return limit.apply(r)
	}
	switch half := to.Bits() / 2; {
	case to == ptx.TF32:
		return op(Each(func(a, _, _ uint64) uint64 { return one(a) << 13 }), from) // laid out as an f32
	case to.Packed() && from.Packed():
		return op(Each(func(a, _, _ uint64) uint64 { return join(one(a), one(a>>(from.Bits()/2)), half) }), from)
	case to.Packed():
		return op(Each(func(a, b, _ uint64) uint64 { return join(one(b), one(a), half) }), from, from)
	}
	return op(Each(func(a, _, _ uint64) uint64 { return one(a) }), from)
}

// packSaturated is cvt.pack.sat, for 8 and 16 bits.
func packSaturated(o *ptx.Opcode, to, from ptx.Type) Op {
	if !o.Has("sat") || to.Size() > 2 {
		return Op{}
	}
	types := []ptx.Type{from, from}
	if rest := o.Type(); rest != 0 {
		types = append(types, rest)
	}
	source, target, width := IntOf(from), IntOf(to), to.Bits()
	return op(Each(func(a, b, c uint64) uint64 {
		return join(target.clamp(b, source), join(target.clamp(a, source), c, width), width)
	}), types...)
}
