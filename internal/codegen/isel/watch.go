package isel

import (
	"slices"

	"github.com/llptx/llptx/internal/codegen/debug"
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// watches is the source variables that a debugger can show. One that is not in the frame gets a
// register of its own, which each of its debug records writes:
//
//	#dbg_value(i32 %next, !i)  ; becomes  mov.b32 %r9, %r4;
//
// So it has one place on every path, whatever becomes of the registers that the code uses.
type watches struct {
	watched []watch
	watchOf map[[2]ir.MD]int // by variable, and where it was inlined
}

type watch struct {
	debug.Variable
	register ptx.Operand
	// lost variables have some value that cannot be shown. Showing an earlier one instead would mislead.
	lost bool
}

func (s *selector) watchRecords(before ir.Value) {
	for _, record := range s.f.Records(before) {
		if record.Kind == ir.DebugLabel {
			continue
		}
		key := [2]ir.MD{record.Variable, s.f.MDField(record.Loc, ir.KeyInlinedAt).Ref}
		i, known := s.watchOf[key]
		place, value, ok := s.placeOf(&record)
		if !known {
			if s.watchOf == nil {
				s.watchOf = make(map[[2]ir.MD]int)
			}
			i, s.watchOf[key] = len(s.watched), len(s.watched)
			s.watched = append(s.watched, watch{Variable: debug.Variable{Variable: key[0], InlinedAt: key[1], Place: place}})
			s.watched[i].register = s.b.NewReg(value.Class)
		}
		w := &s.watched[i]
		if w.lost = w.lost || !ok || place != w.Place || value.Class != w.register.Class; !w.lost && place.Symbol == "" {
			s.b.Assign(w.register, value)
		}
	}
}

// placeOf returns where a record puts its variable: in the frame, or else in or behind a value.
func (s *selector) placeOf(record *ir.DebugRecord) (place debug.Place, value ptx.Operand, ok bool) {
	f := s.f
	derefs, ok := debug.Derefs(f.Context, record.Expr)
	if record.Kind == ir.DebugDeclare {
		derefs++
	}
	if !ok || derefs > 1 || len(record.Values) != 1 {
		return place, value, false
	}
	v := f.RecordValue(record.Values[0])
	if derefs == 1 && v.IsLocal() && s.slotOf.Has(v) {
		name := s.frameName()
		return debug.Place{Symbol: string(name.AppendTo(nil)), Offset: s.slots[s.slotOf.Get(v)].offset, Space: nvvm.Local}, value, true
	}
	if f.Op(v) == ir.Param && s.signature.Kernel && s.signature.Params[f.ParamIndex(v)].ByVal {
		name := s.symbols.ParamName(s.symbols.Of(f.Owner), f.ParamIndex(v))
		return debug.Place{Symbol: string(name.AppendTo(nil)), Space: nvvm.Param}, value, derefs == 1
	}
	if !s.isAtHand(v) {
		return place, value, false
	}
	if value = s.scalar(v); value.Class == ptx.Pred {
		value = s.extend(value, 1, false, ptx.R32)
	}
	space := f.Space(f.Type(v))
	if derefs == 1 {
		return debug.Place{InMemory: true, Space: space}, value, true
	}
	// A generic pointer of the source may have been moved to the space that it points into.
	if space > nvvm.Global && !f.MDField(f.MDField(record.Variable, ir.KeyType).Ref, ir.KeyDwarfAddressSpace).IsInt {
		if space > nvvm.Local {
			return place, value, false
		}
		value = s.moveSpace(value, space, nvvm.Generic)
	}
	return place, value, true
}

// isAtHand reports whether v is one operand that can be read here. A record is no use, so the
// optimiser may have moved its value elsewhere.
func (s *selector) isAtHand(v ir.Value) bool {
	f := s.f
	switch kind := f.Kind(f.Type(v)); {
	case kind != ir.IntKind && kind != ir.FloatKind && kind != ir.PtrKind || f.Bits(f.Type(v)) > 64:
		return false
	case v.IsConst():
		return f.Op(v) == ir.ConstInt || f.Op(v) == ir.ConstFloat || f.Op(v) == ir.ConstZero
	}
	home, here := f.BlockOf(v), s.order[s.label]
	return s.locals[v] != nil && (!f.IsInst(v) || home == here || s.c.Dominators(f).Dominates(home, here))
}

// noteDebugInfo completes the result, once the body has been printed.
func (s *selector) noteDebugInfo() {
	info := &s.result.Debug
	info.Marks = slices.Clone(s.b.Marks)
	for _, w := range s.watched {
		if w.lost {
			w.Place = debug.Place{}
		} else if w.Symbol == "" {
			w.Register = s.b.NameOf(w.register)
		}
		info.Variables = append(info.Variables, w.Variable)
	}
}
