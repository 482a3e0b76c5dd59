package upgrade

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// nvvmRecipe covers llvm.nvvm.name. The forms that only libNVVM knows are not retired:
// they are rows of package nvvm.
func (old form) nvvmRecipe(name string) recipe {
	switch family, rest, _ := strings.Cut(name, "."); family {
	case "barrier0", "barrier", "bar":
		return old.barrier(name)
	case "fabs", "ex2":
		return old.nowOverloaded(name)
	case "abs", "neg", "fma", "fmax", "fmin":
		if strings.HasSuffix(name, ".bf16") || strings.HasSuffix(name, ".bf16x2") {
			return old.bfloat(name)
		}
	case "f2bf16":
		if old.is(ir.I16, ir.Float) {
			return recipe{name: nvvm.Prefix + name, result: ir.BFloat, operands: old.args()}
		}
	case "ff2bf16x2":
		if old.is(ir.I32, ir.Float, ir.Float) {
			return recipe{name: nvvm.Prefix + name, result: old.VectorType(ir.BFloat, 2), operands: old.args()}
		}
	case "mapa", "cp":
		return old.sharedCluster(name)
	case "atomic":
		return old.atomic(rest)
	case "ptr":
		if len(old.params) == 1 && old.paramIs(0, ir.PtrKind) && old.Kind(old.result) == ir.PtrKind && strings.Contains(rest, ".to.") {
			return recipe{expand: convertOnly}
		}
	case "ldg":
		if strings.HasPrefix(rest, "global.") && len(old.params) == 2 && old.paramIs(0, ir.PtrKind) && old.result != ir.Void {
			return recipe{expand: loadInvariant}
		}
	}
	return old.arithmetic(name)
}

// arithmetic covers what generic operations now express.
func (old form) arithmetic(name string) recipe {
	call := func(id ir.Intrinsic, operands ...operand) recipe {
		early := id == ir.BitReverse || name == "clz.i" || name == "popc.i"
		return recipe{id: id, result: operands[0].typ, operands: operands, declaredEarly: early}
	}
	unaryInt := len(old.params) == 1 && old.paramIs(0, ir.IntKind) && old.Kind(old.result) == ir.IntKind
	switch {
	case (name == "brev32" || name == "brev64") && unaryInt:
		return call(ir.BitReverse, old.arg(0))
	case (name == "clz.i" || name == "clz.ll") && unaryInt:
		return call(ir.Ctlz, old.arg(0), old.literal(ir.I1, 0))
	case (name == "popc.i" || name == "popc.ll") && unaryInt:
		return call(ir.CtPop, old.arg(0))
	case (name == "abs.i" || name == "abs.ll") && unaryInt && old.result == old.params[0]:
		return recipe{expand: absolute}
	case name == "swap.lo.hi.b64" && old.is(ir.I64, ir.I64):
		return call(ir.FShl, old.arg(0), old.arg(0), old.literal(ir.I64, 32))
	case name == "rotate.b32" && old.is(ir.I32, ir.I32, ir.I32), name == "rotate.b64" && old.is(ir.I64, ir.I64, ir.I32):
		return call(ir.FShl, old.arg(0), old.arg(0), operand{typ: old.result, arg: 1})
	case name == "rotate.right.b64" && old.is(ir.I64, ir.I64, ir.I32):
		return call(ir.FShr, old.arg(0), old.arg(0), operand{typ: old.result, arg: 1})
	case name == "h2f" && old.is(ir.Float, ir.I16):
		return recipe{id: ir.FromFP16, result: ir.Float, operands: old.args()}
	case name == "tanh.approx.f32" && old.is(ir.Float, ir.Float):
		return recipe{id: ir.TanH, result: ir.Float, operands: old.args(), expand: approximate}
	case name == "bitcast.f2i" && old.is(ir.I32, ir.Float), name == "bitcast.i2f" && old.is(ir.Float, ir.I32),
		name == "bitcast.d2ll" && old.is(ir.I64, ir.Double), name == "bitcast.ll2d" && old.is(ir.Double, ir.I64):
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

// atomic covers what was always a bare atom instruction: relaxed, and of device scope. LLVM 22
// makes it seq_cst and then ignores the ordering, but here that would cost a fence.
func (old form) atomic(name string) recipe {
	var op ir.RMWOp
	switch {
	case len(old.params) != 2 || !old.paramIs(0, ir.PtrKind) || old.params[1] != old.result:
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
	return recipe{expand: func(s *site) ir.Value {
		in := ir.Inst{Op: ir.AtomicRMW, RMW: op, Order: ir.Monotonic, Scope: ir.ScopeDevice, Type: old.result, Align: old.AlignOf(old.result)}
		if s.mirror {
			in.Order, in.Scope = ir.SeqCst, ir.ScopeSystem
		}
		return s.Emit(in, s.args...)
	}}
}

func (old form) barrier(name string) recipe {
	call := func(now string, result ir.Type, operands ...operand) recipe {
		return recipe{name: nvvm.Prefix + "barrier.cta." + now, result: result, operands: operands}
	}
	first, predicate := old.literal(ir.I32, 0), operand{typ: ir.I1}
	switch {
	case name == "barrier0" && old.is(ir.Void):
		return call("sync.aligned.all", ir.Void, first)
	case (name == "barrier.n" || name == "bar.sync") && old.is(ir.Void, ir.I32):
		return call("sync.aligned.all", ir.Void, old.args()...)
	case name == "barrier" && old.is(ir.Void, ir.I32, ir.I32):
		return call("sync.aligned.count", ir.Void, old.args()...)
	case name == "barrier.sync" && old.is(ir.Void, ir.I32):
		return call("sync.all", ir.Void, old.args()...)
	case name == "barrier.sync.cnt" && old.is(ir.Void, ir.I32, ir.I32):
		return call("sync.count", ir.Void, old.args()...)
	case name == "barrier0.popc" && old.is(ir.I32, ir.I32):
		return call("red.popc.aligned.all", ir.I32, first, predicate)
	case (name == "barrier0.and" || name == "barrier0.or") && old.is(ir.I32, ir.I32):
		return call("red."+name[len("barrier0."):]+".aligned.all", ir.I1, first, predicate)
	}
	return recipe{}
}

// nowOverloaded covers the names that ended in a letter for their type, such as fabs.f.
func (old form) nowOverloaded(name string) recipe {
	dot := strings.LastIndexByte(name, '.')
	if letter := name[dot+1:]; letter != "f" && letter != "d" && letter != "f16x2" || !old.is(old.result, old.result) {
		return recipe{}
	}
	return recipe{name: overload(old.Context, nvvm.Prefix+name[:dot], old.result), result: old.result, operands: old.args()}
}

// bfloat covers the operations that once took bfloat values as integers, and abs, which became fabs.
func (old form) bfloat(name string) recipe {
	t, bits := ir.BFloat, ir.I16
	if strings.HasSuffix(name, "x2") {
		t, bits = old.VectorType(ir.BFloat, 2), ir.I32
	}
	r := recipe{name: nvvm.Prefix + name, result: t, operands: old.args(), declaredEarly: true}
	for i := range r.operands {
		r.operands[i].typ = t
	}
	switch {
	case slices.ContainsFunc(old.params, func(param ir.Type) bool { return param != old.result }):
		return recipe{}
	case strings.HasPrefix(name, "abs.") && (old.result == t || old.result == bits):
		r.name, r.declaredEarly = overload(old.Context, nvvm.Prefix+"fabs", t), false
	case old.result != bits:
		return recipe{}
	}
	return r
}

// sharedCluster covers the intrinsics that took a cluster's shared memory for the block's
// own, before it had an address space. Tensor copies also gained a cta_group argument.
func (old form) sharedCluster(name string) recipe {
	n := len(old.params)
	if !old.paramIs(0, ir.PtrKind) {
		return recipe{}
	}
	shared, cluster := old.PtrType(nvvm.Shared), old.PtrType(nvvm.SharedCluster)
	r := recipe{name: nvvm.Prefix + name, result: old.result, operands: old.args(), declaredEarly: true}
	isTensor := strings.HasPrefix(name, "cp.async.bulk.tensor.g2s.tile.") || strings.HasPrefix(name, "cp.async.bulk.tensor.g2s.im2col.")
	lacksGroup := isTensor && old.params[n-1] == ir.I1
	switch {
	case name == "mapa.shared.cluster" && old.result == shared:
		r.result = cluster
	case lacksGroup:
		r.operands[0].typ = cluster
		r.operands = append(r.operands, old.literal(ir.I32, 0))
	case old.params[0] == shared && (isTensor || name == "cp.async.bulk.global.to.shared.cluster" || name == "cp.async.bulk.shared.cta.to.cluster"):
		r.operands[0].typ = cluster
	default:
		return recipe{}
	}
	return r
}
