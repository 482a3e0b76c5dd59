package upgrade

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// nvvmRecipe covers llvm.nvvm.name. The forms that only libNVVM knows are not retired:
// they are rows of package nvvm.
func (o form) nvvmRecipe(name string) recipe {
	switch family, rest, _ := strings.Cut(name, "."); family {
	case "barrier0", "barrier", "bar":
		return o.barrier(name)
	case "fabs", "ex2":
		return o.nowOverloaded(name)
	case "abs", "neg", "fma", "fmax", "fmin":
		if strings.HasSuffix(name, ".bf16") || strings.HasSuffix(name, ".bf16x2") {
			return o.bfloat(name)
		}
	case "f2bf16":
		if o.is(ir.I16, ir.Float) {
			return recipe{name: nvvm.Prefix + name, result: ir.BFloat, operands: o.args()}
		}
	case "ff2bf16x2":
		if o.is(ir.I32, ir.Float, ir.Float) {
			return recipe{name: nvvm.Prefix + name, result: o.VectorType(ir.BFloat, 2), operands: o.args()}
		}
	case "mapa", "cp":
		return o.sharedCluster(name)
	case "atomic":
		return o.atomic(rest)
	case "ptr":
		if len(o.params) == 1 && o.paramIs(0, ir.PtrKind) && o.Kind(o.result) == ir.PtrKind && strings.Contains(rest, ".to.") {
			return recipe{expand: convertOnly}
		}
	case "ldg":
		if strings.HasPrefix(rest, "global.") && len(o.params) == 2 && o.paramIs(0, ir.PtrKind) && o.result != ir.Void {
			return recipe{expand: loadInvariant}
		}
	}
	return o.arithmetic(name)
}

// arithmetic covers what generic operations now express.
func (o form) arithmetic(name string) recipe {
	call := func(id ir.Intrinsic, operands ...operand) recipe {
		early := id == ir.BitReverse || name == "clz.i" || name == "popc.i"
		return recipe{id: id, result: operands[0].typ, operands: operands, declaredEarly: early}
	}
	unaryInt := len(o.params) == 1 && o.paramIs(0, ir.IntKind) && o.Kind(o.result) == ir.IntKind
	switch {
	case (name == "brev32" || name == "brev64") && unaryInt:
		return call(ir.BitReverse, o.arg(0))
	case (name == "clz.i" || name == "clz.ll") && unaryInt:
		return call(ir.Ctlz, o.arg(0), o.literal(ir.I1, 0))
	case (name == "popc.i" || name == "popc.ll") && unaryInt:
		return call(ir.CtPop, o.arg(0))
	case (name == "abs.i" || name == "abs.ll") && unaryInt && o.result == o.params[0]:
		return recipe{expand: absolute}
	case name == "swap.lo.hi.b64" && o.is(ir.I64, ir.I64):
		return call(ir.FShl, o.arg(0), o.arg(0), o.literal(ir.I64, 32))
	case name == "rotate.b32" && o.is(ir.I32, ir.I32, ir.I32), name == "rotate.b64" && o.is(ir.I64, ir.I64, ir.I32):
		return call(ir.FShl, o.arg(0), o.arg(0), operand{typ: o.result, arg: 1})
	case name == "rotate.right.b64" && o.is(ir.I64, ir.I64, ir.I32):
		return call(ir.FShr, o.arg(0), o.arg(0), operand{typ: o.result, arg: 1})
	case name == "h2f" && o.is(ir.Float, ir.I16):
		return recipe{id: ir.FromFP16, result: ir.Float, operands: o.args()}
	case name == "tanh.approx.f32" && o.is(ir.Float, ir.Float):
		return recipe{id: ir.TanH, result: ir.Float, operands: o.args(), expand: approximate}
	case name == "bitcast.f2i" && o.is(ir.I32, ir.Float), name == "bitcast.i2f" && o.is(ir.Float, ir.I32),
		name == "bitcast.d2ll" && o.is(ir.I64, ir.Double), name == "bitcast.ll2d" && o.is(ir.Double, ir.I64):
		return recipe{expand: convertOnly}
	}
	return recipe{}
}

func convertOnly(s *site) ir.Value { return s.convert(s.args[0], s.F.Type(s.call)) }

func approximate(s *site) ir.Value {
	s.FastMath = ir.ApproxFunc
	return s.callSuccessor()
}

func absolute(s *site) ir.Value {
	x := s.args[0]
	negated := s.Binary(ir.Sub, s.F.Zero(s.F.Type(x)), x)
	return s.Select(s.CompareInt(ir.SGE, x, 0), x, negated)
}

// loadInvariant spells ldg as a load of global memory that never changes.
func loadInvariant(s *site) ir.Value {
	f := s.F
	load := s.Load(f.Type(s.call), s.convert(s.args[0], f.PtrType(nvvm.Global)), s.alignment(1))
	f.Attach(load, ir.AttachInvariantLoad, f.MDTuple())
	return load
}

func (o form) atomic(name string) recipe {
	var op ir.RMWOp
	switch {
	case len(o.params) != 2 || !o.paramIs(0, ir.PtrKind) || o.params[1] != o.result:
		return recipe{}
	case inFamily(name, "load.add.f32"), inFamily(name, "load.add.f64"):
		op = ir.RMWFAdd
	case inFamily(name, "load.inc.32"):
		op = ir.RMWUIncWrap
	case inFamily(name, "load.dec.32"):
		op = ir.RMWUDecWrap
	default:
		return recipe{}
	}
	in := ir.Inst{Op: ir.AtomicRMW, RMW: op, Order: ir.SeqCst, Type: o.result, Align: o.AlignOf(o.result)}
	return recipe{expand: func(s *site) ir.Value { return s.Emit(in, s.args...) }}
}

func (o form) barrier(name string) recipe {
	call := func(now string, result ir.Type, operands ...operand) recipe {
		return recipe{name: nvvm.Prefix + "barrier.cta." + now, result: result, operands: operands}
	}
	first, predicate := o.literal(ir.I32, 0), operand{typ: ir.I1}
	switch {
	case name == "barrier0" && o.is(ir.Void):
		return call("sync.aligned.all", ir.Void, first)
	case (name == "barrier.n" || name == "bar.sync") && o.is(ir.Void, ir.I32):
		return call("sync.aligned.all", ir.Void, o.args()...)
	case name == "barrier" && o.is(ir.Void, ir.I32, ir.I32):
		return call("sync.aligned.count", ir.Void, o.args()...)
	case name == "barrier.sync" && o.is(ir.Void, ir.I32):
		return call("sync.all", ir.Void, o.args()...)
	case name == "barrier.sync.cnt" && o.is(ir.Void, ir.I32, ir.I32):
		return call("sync.count", ir.Void, o.args()...)
	case name == "barrier0.popc" && o.is(ir.I32, ir.I32):
		return call("red.popc.aligned.all", ir.I32, first, predicate)
	case (name == "barrier0.and" || name == "barrier0.or") && o.is(ir.I32, ir.I32):
		return call("red."+name[len("barrier0."):]+".aligned.all", ir.I1, first, predicate)
	}
	return recipe{}
}

// nowOverloaded covers the names that ended in a letter for their type, such as fabs.f.
func (o form) nowOverloaded(name string) recipe {
	dot := strings.LastIndexByte(name, '.')
	if letter := name[dot+1:]; letter != "f" && letter != "d" && letter != "f16x2" || !o.is(o.result, o.result) {
		return recipe{}
	}
	return recipe{name: overload(o.Context, nvvm.Prefix+name[:dot], o.result), result: o.result, operands: o.args()}
}

// bfloat covers the operations that once took bfloat values as integers, and abs, which became fabs.
func (o form) bfloat(name string) recipe {
	t, bits := ir.BFloat, ir.I16
	if strings.HasSuffix(name, "x2") {
		t, bits = o.VectorType(ir.BFloat, 2), ir.I32
	}
	r := recipe{name: nvvm.Prefix + name, result: t, operands: o.args(), declaredEarly: true}
	for i := range r.operands {
		r.operands[i].typ = t
	}
	switch {
	case slices.ContainsFunc(o.params, func(param ir.Type) bool { return param != o.result }):
		return recipe{}
	case strings.HasPrefix(name, "abs.") && (o.result == t || o.result == bits):
		r.name, r.declaredEarly = overload(o.Context, nvvm.Prefix+"fabs", t), false
	case o.result != bits:
		return recipe{}
	}
	return r
}

// sharedCluster covers the intrinsics that took a cluster's shared memory for the block's
// own, before it had an address space. Tensor copies also gained a cta_group argument.
func (o form) sharedCluster(name string) recipe {
	n := len(o.params)
	if !o.paramIs(0, ir.PtrKind) {
		return recipe{}
	}
	shared, cluster := o.PtrType(nvvm.Shared), o.PtrType(nvvm.SharedCluster)
	r := recipe{name: nvvm.Prefix + name, result: o.result, operands: o.args(), declaredEarly: true}
	isTensor := strings.HasPrefix(name, "cp.async.bulk.tensor.g2s.tile.") || strings.HasPrefix(name, "cp.async.bulk.tensor.g2s.im2col.")
	lacksGroup := isTensor && o.params[n-1] == ir.I1
	switch {
	case name == "mapa.shared.cluster" && o.result == shared:
		r.result = cluster
	case lacksGroup:
		r.operands[0].typ = cluster
		r.operands = append(r.operands, o.literal(ir.I32, 0))
	case o.params[0] == shared && (isTensor || name == "cp.async.bulk.global.to.shared.cluster" || name == "cp.async.bulk.shared.cta.to.cluster"):
		r.operands[0].typ = cluster
	default:
		return recipe{}
	}
	return r
}
