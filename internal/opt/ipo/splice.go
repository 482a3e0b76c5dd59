package ipo

import (
	"slices"

	"github.com/llptx/llptx/ir"
)

// splicer copies the body of a callee in place of a call.
type splicer struct {
	f      *ir.Func
	cloner ir.Cloner
	places locator
	scopes rescoper

	locals  []ir.Value // the new allocas that live for the whole of the inlined body
	returns []returned
	calls   []ir.Value
	// markers caches the declarations of llvm.lifetime.start and end for generic pointers.
	markers [2]*ir.Global
}

type returned struct {
	from  ir.Block
	value ir.Value
}

// splice inlines a call, and returns the calls in the copy, which hold until the next splice.
//
//	%r = call i32 @g(ptr byval(%S) %p)
//
// becomes
//
//	%copy = alloca %S                       ; in the entry block, with the allocas of @g
//	lifetime.start(%copy); memcpy(%copy, %p)
//	...                                     ; the body of @g, each ret a branch to the next line
//	%r = phi i32 ...
//	lifetime.end(%copy)
func (s *splicer) splice(f *ir.Func, call ir.Value, body *ir.Func, about *summary) []ir.Value {
	s.f, s.locals, s.returns, s.calls = f, s.locals[:0], s.returns[:0], s.calls[:0]
	s.cloner.Reset(f, body)
	s.places.reset(f.Context, f.Inst(call).Loc)
	if s.cloner.Locate == nil {
		s.cloner.Locate = s.places.locate
	}
	s.scopes.reset(f, call, about.scopes)
	s.passArguments(call, body)
	for _, l := range about.locals {
		alloca := s.cloner.Clone(l.alloca)
		s.hoist(alloca)
		if !l.marked {
			s.startLifetime(call, alloca)
		}
	}
	if about.straight {
		s.copyBlock(body, body.Entry(), call)
	} else {
		s.copyBlocks(call, body)
	}
	s.cloner.Finish()
	if body.HasRecords() {
		s.settleRecords(call, body)
	}
	s.returnTo(call)
	if about.mayLoop && f.Owner.HasAttr(ir.FuncSlot, ir.AttrMustProgress) && !body.Owner.HasAttr(ir.FuncSlot, ir.AttrMustProgress) {
		f.Owner.DropAttr(ir.FuncSlot, ir.AttrMustProgress)
	}
	return s.calls
}

func (s *splicer) passArguments(call ir.Value, body *ir.Func) {
	f := s.f
	for i := range body.NumParams() {
		arg := f.Arg(call, i)
		if f.CallHasAttr(call, ir.ParamSlot(i), ir.AttrByVal) {
			arg = s.copyArgument(call, i, arg)
		}
		s.cloner.Map(body.Param(i), arg)
	}
}

// copyArgument makes the copy that passing by value implies.
func (s *splicer) copyArgument(call ir.Value, i int, arg ir.Value) ir.Value {
	f, build, slot := s.f, s.f.Before(call), ir.ParamSlot(i)
	byVal, _ := f.CallAttr(call, slot, ir.AttrByVal)
	stated, _ := f.FindAttr(f.CalledFunction(call).AttrsAt(slot), ir.AttrAlign)
	align := max(f.AlignOf(byVal.Type), stated.Align())
	local := build.Alloca(byVal.Type, align)
	s.hoist(local)
	s.startLifetime(call, local)
	build.Transfer(ir.MemCpy, 0, local, arg, f.SizeOf(byVal.Type), align, f.ArgAlign(call, i))
	return build.Cast(ir.AddrSpaceCast, local, f.Type(arg))
}

// hoist puts an alloca at the start of the function, where it is part of the fixed frame.
func (s *splicer) hoist(alloca ir.Value) { s.f.InsertBefore(s.f.First(s.f.Entry()), alloca) }

func (s *splicer) startLifetime(call, alloca ir.Value) {
	s.mark(ir.LifetimeStart, call, alloca)
	s.locals = append(s.locals, alloca)
}

func (s *splicer) mark(id ir.Intrinsic, before, alloca ir.Value) {
	f, build, cached := s.f, s.f.Before(before), &s.markers[id-ir.LifetimeStart]
	switch {
	case f.Type(alloca) != ir.Ptr:
		build.Intrinsic(id, ir.Void, alloca)
	case *cached == nil:
		*cached = f.CalledFunction(build.Intrinsic(id, ir.Void, alloca))
	default:
		build.Call(*cached, alloca)
	}
}

// copyBlocks puts the body between the two halves of the call's block. The call starts the second.
func (s *splicer) copyBlocks(call ir.Value, body *ir.Func) {
	f := s.f
	head, tail := split(f, call)
	if head == f.Entry() {
		for v := range f.InstsIn(tail) {
			if f.Op(v) == ir.Alloca && f.Arg(v, 0).IsConst() {
				f.Append(head, v)
			}
		}
	}
	s.cloner.MapBlock(body.Entry(), head)
	for b := body.NextBlock(body.Entry()); b != ir.NoBlock; b = body.NextBlock(b) {
		s.cloner.MapBlock(b, f.NewBlockAfter(f.PrevBlock(tail)))
	}
	for b := range body.Blocks() {
		build := f.Before(call)
		build.MoveToEnd(s.cloner.Block(b))
		last := body.Last(b)
		if body.Op(last) == ir.Ret {
			s.copyBlock(body, b, build.Br(tail))
		} else {
			s.copyBlock(body, b, ir.NoValue)
		}
	}
}

// split divides a block just before v. If it leads to a phi of many entries, the first half is
// the one that moves, since the second would have to be looked for among them.
func split(f *ir.Func, v ir.Value) (head, tail ir.Block) {
	const manyEntries = 64
	b := f.BlockOf(v)
	isCrowded := func(succ ir.Block) bool {
		return f.Op(f.First(succ)) == ir.Phi && len(f.Args(f.First(succ))) > manyEntries
	}
	if b == f.Entry() || !slices.ContainsFunc(f.Succs(b), isCrowded) {
		return b, f.SplitBefore(v)
	}
	head = f.NewBlockAfter(f.PrevBlock(b))
	f.MoveTail(f.First(b), head)
	f.MoveTail(v, b)
	for branch, i := range f.Edges(b) {
		f.SetTarget(branch, i, head)
	}
	return head, b
}

// copyBlock copies the instructions of b before an instruction that stands for its ret, or
// else to the end of b's copy.
func (s *splicer) copyBlock(body *ir.Func, b ir.Block, ret ir.Value) {
	f := s.f
	for v := body.First(b); v != ir.NoValue; v = body.Next(v) {
		switch body.Op(v) {
		case ir.Alloca:
			continue
		case ir.Ret:
			result := returned{from: f.BlockOf(ret)}
			if args := body.Args(v); len(args) > 0 {
				result.value = args[0]
			}
			s.returns = append(s.returns, result)
			continue
		case ir.Call:
			if body.Intrinsic(v) == ir.NoAliasScopeDecl && len(s.scopes.made) == 0 {
				continue
			}
		}
		clone := s.cloner.Clone(v)
		s.adapt(clone)
		if ret != ir.NoValue {
			f.InsertBefore(ret, clone)
		} else {
			f.Append(s.cloner.Block(b), clone)
		}
	}
}

// adapt changes what a copied instruction said that held only for one run of the callee.
func (s *splicer) adapt(v ir.Value) {
	f := s.f
	if f.Op(v) == ir.Call {
		f.Edit(v).Flags &^= ir.Tail | ir.MustTail // these promise to leave the caller's allocas alone
		s.calls = append(s.calls, v)
	}
	s.scopes.adapt(f, v)
}

// settleRecords drops the copied debug records if the call has no place to inline them at.
func (s *splicer) settleRecords(call ir.Value, body *ir.Func) {
	if s.f.Inst(call).Loc != ir.NoMD {
		return
	}
	for v := range body.Insts() {
		s.f.SetRecords(s.cloner.Value(v), nil)
	}
}

// returnTo replaces the call with what the body returns.
func (s *splicer) returnTo(call ir.Value) {
	f := s.f
	if t := f.Type(call); t != ir.Void {
		result := f.Poison(t)
		if len(s.returns) == 1 {
			result = s.cloner.Value(s.returns[0].value)
		} else if len(s.returns) > 1 {
			build := f.Before(call)
			result = build.Phi(t)
			for _, r := range s.returns {
				f.AddCase(result, s.cloner.Value(r.value), r.from)
			}
		}
		if result == call { // only in code that cannot run
			result = f.Poison(t)
		}
		f.ReplaceUses(call, result)
	}
	for _, alloca := range s.locals {
		s.mark(ir.LifetimeEnd, call, alloca)
	}
	f.Remove(call)
}
