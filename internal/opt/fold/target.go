package fold

import (
	"math"
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// Generic is the instruction, or if Op is Call the intrinsic, that computes what an nvvm intrinsic does.
type Generic struct {
	Op        ir.Op
	Intrinsic ir.Intrinsic
}

// Equivalent returns the generic form of an nvvm intrinsic whose first argument has type t,
// if the two compile to the same instruction in this function.
func (fd Folder) Equivalent(in *nvvm.Intrinsic, t ir.Type) (Generic, bool) {
	generic, flushes := genericOf(in)
	switch {
	case generic.Op == ir.Removed:
		return generic, false
	case generic.Op == ir.FAdd || generic.Op == ir.FMul:
		return generic, false // add.rn and mul.rn exist so that they are never fused
	case t == ir.Float && (generic.Op == ir.FDiv && fd.config.Div != nvvm.IEEE || generic.Intrinsic == ir.Sqrt && fd.config.Sqrt != nvvm.IEEE):
		return generic, false
	case t == ir.Float || generic.Op == ir.FPTrunc:
		return generic, flushes == fd.Flushes()
	}
	return generic, !flushes && (t == ir.Double || fd.Kind(t) == ir.IntKind)
}

func genericOf(in *nvvm.Intrinsic) (generic Generic, flushes bool) {
	name := in.Name[len(nvvm.Prefix):]
	if strings.HasSuffix(name, ".f") || strings.HasSuffix(name, ".d") {
		name = name[:len(name)-2]
	}
	name, flushes = strings.CutSuffix(name, ".ftz")
	id := ir.NotIntrinsic
	switch name {
	case "add.rn":
		generic.Op = ir.FAdd
	case "mul.rn":
		generic.Op = ir.FMul
	case "div.rn":
		generic.Op = ir.FDiv
	case "d2f.rn":
		generic.Op = ir.FPTrunc
	case "i2f.rn", "i2d.rn", "ll2f.rn", "ll2d.rn":
		generic.Op = ir.SIToFP
	case "ui2f.rn", "ui2d.rn", "ull2f.rn", "ull2d.rn":
		generic.Op = ir.UIToFP
	case "fabs":
		id = ir.FAbs
	case "fmin":
		id = ir.MinNum
	case "fmax":
		id = ir.MaxNum
	case "floor":
		id = ir.Floor
	case "ceil":
		id = ir.Ceil
	case "trunc":
		id = ir.FTrunc
	case "round":
		id = ir.RoundEven
	case "fma.rn":
		id = ir.FMA
	case "sqrt.rn", "sqrt":
		id = ir.Sqrt
	}
	if id != ir.NotIntrinsic {
		generic = Generic{ir.Call, id}
	}
	return generic, flushes
}

func (fd Folder) targetIntrinsic(in *nvvm.Intrinsic, t ir.Type, args []ir.Value) ir.Value {
	if in.Effects&^nvvm.Speculatable != 0 || slices.ContainsFunc(args, fd.isDelicate) {
		return ir.NoValue
	}
	var result ir.Value
	switch generic, _ := genericOf(in); generic.Op {
	case ir.Removed:
		result = fd.targetOnly(in, t, args)
	case ir.Call:
		result = fd.intrinsic(generic.Intrinsic, t, args)
	default:
		result = fd.scalar(generic.Op, 0, t, args)
	}
	if fd.isDelicate(result) {
		return ir.NoValue
	}
	return result
}

// isDelicate reports whether x is other than an integer or a float that every variant of an
// instruction treats alike. They differ over NaNs and, below double, subnormals.
func (fd Folder) isDelicate(x ir.Value) bool {
	a, ok := fd.FloatValue(x)
	if !ok {
		return fd.Op(x) != ir.ConstInt
	}
	return math.IsNaN(a) || fd.Type(x) != ir.Double && a != 0 && math.Abs(a) <= 0x1p-126
}

func (fd Folder) targetOnly(in *nvvm.Intrinsic, t ir.Type, args []ir.Value) ir.Value {
	x, y := args[0], args[min(1, len(args)-1)]
	switch in.Kind {
	case nvvm.MulHighSigned, nvvm.MulHighUnsigned:
		signed := in.Kind == nvvm.MulHighSigned
		product := exactly(ir.Mul, fd.BigValue(x, signed), fd.BigValue(y, signed))
		return fd.BigInt(t, product.Rsh(product, uint(fd.Bits(t))))
	case nvvm.Permute:
		return fd.FromBits(t, permute(fd.ConstBits(y)<<32|fd.ConstBits(x), fd.ConstBits(args[2])))
	}
	a, _ := fd.FloatValue(x)
	operation, mode, _ := strings.Cut(strings.TrimSuffix(in.Name[len(nvvm.Prefix):], ".ftz"), ".")
	switch operation + "." + mode {
	case "d2i.lo":
		return fd.FromBits(t, fd.ConstBits(x))
	case "d2i.hi":
		return fd.FromBits(t, fd.ConstBits(x)>>32)
	case "lohi.i2d":
		return fd.FromBits(t, fd.ConstBits(y)<<32|fd.ConstBits(x))
	case "rcp.rn.f", "rcp.rn.ftz.f", "rcp.rn.d":
		return fd.floatResult(t, 1/a)
	}
	switch operation {
	case "saturate":
		return fd.floatResult(t, max(0, min(a, 1)))
	case "f2i", "f2ui", "f2ll", "f2ull", "d2i", "d2ui", "d2ll", "d2ull":
		result, _ := fd.floatToInt(roundToInteger(a, mode), t, operation[2] != 'u')
		return result
	}
	return ir.NoValue
}

func roundToInteger(a float64, mode string) float64 {
	switch mode {
	case "rn":
		return math.RoundToEven(a)
	case "rm":
		return math.Floor(a)
	case "rp":
		return math.Ceil(a)
	}
	return math.Trunc(a)
}

// permute is prmt: each nibble of the selector picks a byte, or with its top bit that byte's sign.
func permute(bytes, selector uint64) (result uint64) {
	for i := range 4 {
		nibble := selector >> (4 * i)
		picked := int8(bytes >> (8 * (nibble & 7)))
		if nibble&8 != 0 {
			picked >>= 7
		}
		result |= uint64(uint8(picked)) << (8 * i)
	}
	return result
}
