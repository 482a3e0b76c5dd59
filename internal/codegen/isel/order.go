package isel

import (
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// scopeOf returns the narrowest scope of the target that includes the given one.
func (s *selector) scopeOf(scope ir.SyncScope) string {
	switch scope {
	case ir.ScopeThread, ir.ScopeBlock:
		return ".cta"
	case ir.ScopeCluster, ir.ScopeDevice:
		if scope == ir.ScopeCluster && s.Meets(hopper) {
			return ".cluster"
		}
		return ".gpu"
	case ir.ScopeSystem:
	default:
		s.fail("NVPTX has no synchronisation scope %q", s.f.SyncScopeName(scope)).
			Help(`use "singlethread", "block", "cluster", "device", or none for the whole system`)
	}
	return ".sys"
}

func (s *selector) fence(order ir.Ordering, scope ir.SyncScope) {
	switch name := s.scopeOf(scope); {
	case scope == ir.ScopeThread:
	case !s.Meets(memoryModel) && name == ".gpu":
		s.b.Statement("membar.gl;")
	case !s.Meets(memoryModel):
		s.b.Statement("membar", name, ";")
	case order == ir.SeqCst:
		s.b.Statement("fence.sc", name, ";")
	case s.Meets(oneWayFences):
		s.b.Statement("fence", semantics(order.Acquires(), order.Releases()), name, ";")
	default:
		s.b.Statement("fence.acq_rel", name, ";")
	}
}

func semantics(acquires, releases bool) string {
	switch {
	case acquires && releases:
		return ".acq_rel"
	case acquires:
		return ".acquire"
	case releases:
		return ".release"
	}
	return ".relaxed"
}

// ordered gives an access the modifiers of an atomic instruction, and puts around emit the fences that they leave out.
func (s *selector) ordered(in *ir.Inst, a *access, emit func()) {
	if s.RelaxedAtomics && in.Op == ir.AtomicRMW && in.Order == ir.SeqCst && in.Scope == ir.ScopeSystem {
		in = &ir.Inst{Op: ir.AtomicRMW, Order: ir.Monotonic, Scope: ir.ScopeDevice}
	}
	scope := s.narrowed(in.Scope, a.space)
	synchronises := scope != ir.ScopeThread
	sequential := synchronises && (in.Order == ir.SeqCst || in.FailOrder == ir.SeqCst)
	acquires := synchronises && in.Op != ir.Store && (in.Order.Acquires() || in.FailOrder.Acquires())
	releases := synchronises && in.Op != ir.Load && in.Order.Releases()
	isPlain, native := in.Op == ir.Load || in.Op == ir.Store, s.Meets(memoryModel)
	if sequential || releases && !native {
		s.fence(ir.SeqCst, scope)
	}
	switch name := s.scopeOf(scope); {
	case native && isPlain && in.Flags.Has(ir.Volatile):
		a.order, a.scope = semantics(acquires, releases), ".sys"
	case native: // an atomic operation after fence.sc is a release already
		a.order, a.scope = semantics(acquires, releases && !sequential), name
	case !isPlain && s.Meets(scopedAtomics):
		a.scope = name
	}
	emit()
	if acquires && !native {
		s.fence(ir.Acquire, scope)
	}
}

// narrowed returns a scope less the threads that cannot reach an address space. Only those
// that can are able to synchronise through it, and PTX's order carries on from them to the others.
func (s *selector) narrowed(scope ir.SyncScope, space ir.AddrSpace) ir.SyncScope {
	switch isWide := scope == ir.ScopeSystem || scope == ir.ScopeDevice || scope == ir.ScopeCluster; {
	case !isWide || space != nvvm.Shared && space != nvvm.SharedCluster:
		return scope
	case space == nvvm.Shared && (s.SM < hopper.SM || s.blocksKeepApart()):
		return ir.ScopeBlock
	}
	return ir.ScopeCluster
}

// blocksKeepApart reports whether the function is a kernel whose blocks never reach each other's shared memory.
func (s *selector) blocksKeepApart() bool {
	if s.apartKnown {
		return s.keepApart
	}
	f := s.f
	s.apartKnown, s.keepApart = true, s.signature.Kernel
	for v := range f.Insts() {
		if f.Op(v) != ir.Call {
			continue
		}
		// A block needs mapa for the address of another's memory, or a barrier of the cluster to be told it.
		text := "mapa"
		if asm := f.Asm(f.Callee(v)); asm != nil {
			text = asm.Text
		} else if f.Intrinsic(v) != ir.NotIntrinsic {
			text = f.CalledFunction(v).Name()
		}
		s.keepApart = s.keepApart && !strings.Contains(text, "mapa") && !strings.Contains(text, "cluster")
	}
	return s.keepApart
}
