package loop

import (
	"slices"
	"strings"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/opt/rewire"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Induction makes loops step their addresses instead of multiplying, and count once:
//
//	for (i = 0, left = n; left > 0; i++, left--) a[i * s] = b[i]
//	for (i = 0, p = a; i != n; i++, p += s) *p = b[i]
//
// What it leaves is harder to analyse, so it comes late, just before [Unroll].
var Induction = pass.Pass{Name: "induction", Func: rewriteInduction}

// maxStepped bounds the addresses that a loop steps, since each takes registers.
const maxStepped = 8

func rewriteInduction(c *pass.Context, f *ir.Func) pass.Changed {
	e := begin(c, f)
	if e == nil {
		return pass.Nothing
	}
	for l := range e.innerFirst() {
		e.focus(l)
		e.stepAddresses()
		e.dropExitCounter()
	}
	return e.changed
}

// stepAddresses gives a phi of its own to each address that is costly to work out in every
// iteration. On 32 bits, or with a constant factor, multiplying is as cheap as adding.
func (e *editor) stepAddresses() {
	f := e.f
	e.found = e.found[:0]
	for _, b := range e.blocks {
		e.Charge(1)
		if e.loops.Of(b) != e.id || !e.dom.Dominates(b, e.latch) {
			continue
		}
		for v := range f.InstsIn(b) {
			if ptr := f.Pointer(v); ptr != ir.NoValue {
				e.considerAddress(ptr, multiplied)
			} else if accessesMatrix(f, v) {
				e.considerAddress(f.Arg(v, 0), linear)
			}
		}
	}
	if len(e.found) > maxStepped {
		return
	}
	for _, ptr := range e.found {
		if f.Op(ptr) != ir.Removed {
			e.step(ptr)
		}
	}
}

// accessesMatrix reports whether v loads or stores a fragment of a matrix. ptxas adds each
// lane's offset to the address, and can do that before the loop only if the address is stepped.
func accessesMatrix(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.Call && nvvm.Called(f, v) != nil && strings.HasPrefix(f.CalledFunction(v).Name(), "llvm.nvvm.wmma.") &&
		f.Kind(f.Type(f.Arg(v, 0))) == ir.PtrKind
}

// considerAddress lists what varies of an address, which may be an integer, if that is linear enough.
func (e *editor) considerAddress(v ir.Value, least linearity) {
	f := e.f
	for range maxChain {
		if base, _, _, ok := e.plusConstant(v); ok {
			v = base
		} else if f.Op(v) == ir.IntToPtr {
			v = f.Arg(v, 0)
		} else {
			break
		}
	}
	if len(e.found) <= maxStepped && f.Op(v) != ir.Phi && !slices.Contains(e.found, v) && e.linearity(v, 0, maxChain) >= least {
		e.found = append(e.found, v)
	}
}

// linearity says how a value depends on the number of the iteration.
type linearity uint8

const (
	nonlinear linearity = iota
	linear
	multiplied // linear, by way of a multiplication of 64 bits by a variable
)

// linearity follows v back to an induction variable, through operations whose other operands are
// invariant. On 64 bits those are linear even if they wrap. Below an extension, they must promise noWrap.
func (e *editor) linearity(v ir.Value, noWrap ir.Flags, depth int) linearity {
	f, op := e.f, e.f.Op(v)
	e.Charge(1)
	if depth == 0 || noWrap == 0 && e.width(f.Type(v)) != 64 {
		return nonlinear
	}
	if e.isHeaderPhi(v) {
		next := e.next(v)
		if f.Op(next) == ir.Add && slices.Contains(f.Args(next), v) && e.varyingOperand(next) >= 0 && f.Flags(next).Has(noWrap) {
			return linear
		}
		return nonlinear
	}
	i := e.varyingOperand(v)
	switch {
	case i < 0 || !f.Flags(v).Has(noWrap):
		return nonlinear
	case op == ir.SExt || op == ir.ZExt:
		return e.linearity(f.Arg(v, 0), promiseUnder(f, v), depth-1)
	}
	switch inner := e.linearity(f.Arg(v, i), noWrap, depth-1); {
	case op == ir.Mul && inner == linear && noWrap == 0 && !f.Arg(v, 1-i).IsConst():
		return multiplied
	case op == ir.Mul, op == ir.Add, op == ir.Sub, op == ir.GEP, op == ir.Shl && f.Arg(v, 1).IsConst():
		return inner
	}
	return nonlinear
}

// promiseUnder returns the flag that lets an extension apply to the operands of its operand instead.
func promiseUnder(f *ir.Func, extension ir.Value) ir.Flags {
	if f.Op(extension) == ir.SExt || f.Flags(extension).Has(ir.NonNegative) {
		return ir.NoSignedWrap
	}
	return ir.NoUnsignedWrap
}

// varyingOperand returns which operand of v changes in the loop, or -1 unless exactly one does.
func (e *editor) varyingOperand(v ir.Value) int {
	found := -1
	for i, arg := range e.f.Args(v) {
		if !e.invariant(arg) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

// step replaces a linear address by a phi.
func (e *editor) step(ptr ir.Value) {
	f, build := e.f, e.beforeLoop()
	first, stride := e.atStart(&build, ptr), e.stride(&build, ptr, ir.SExt)
	if f.IsZero(stride) {
		return
	}
	build = f.Before(f.First(e.header))
	phi := build.Phi(f.Type(ptr))
	build = f.Before(f.Last(e.latch))
	f.AddCase(phi, first, e.preheader)
	f.AddCase(phi, e.advance(&build, phi, stride), e.latch)
	f.ReplaceUses(ptr, phi)
	rewire.RemoveIfDead(f, ptr)
	e.changed |= pass.Insts
}

// stride adds to the preheader what a linear value grows by in each iteration, on 64 bits.
// extend is how narrower operands get there.
func (e *editor) stride(build *ir.Builder, v ir.Value, extend ir.Op) ir.Value {
	f, op := e.f, e.f.Op(v)
	if op == ir.Phi {
		return e.widened(build, extend, f.Arg(e.next(v), 1-e.varyingOperand(e.next(v))))
	}
	if op == ir.ZExt && promiseUnder(f, v) == ir.NoUnsignedWrap {
		extend = ir.ZExt
	}
	i := e.varyingOperand(v)
	inner := e.stride(build, f.Arg(v, i), extend)
	switch {
	case op == ir.Mul || op == ir.Shl:
		return e.binary(build, op, inner, e.widened(build, extend, f.Arg(v, 1-i)))
	case op == ir.Sub && i == 1:
		return e.binary(build, op, f.Zero(ir.I64), inner)
	case op == ir.GEP && i > 0:
		for term := range f.GEPTerms(v) {
			if term.Index == f.Arg(v, i) {
				return e.binaryInt(build, ir.Mul, inner, term.Scale)
			}
		}
	}
	return inner
}
