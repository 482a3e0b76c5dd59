package isel

import (
	"strconv"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/codegen/abi"
	"github.com/llptx/llptx/internal/codegen/debug"
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// frame is the allocas that run at most once and have a fixed size. They share one local array.
type frame struct {
	slots      []slot
	slotOf     scratch.Map[ir.Value, int]
	frameSize  int64
	frameAlign ir.Align
	lifetimes
}

type slot struct {
	size, offset int64
	align        ir.Align
	// started slots have a lifetime.start, and so are dead before it.
	started bool
}

// maxFrame is the most local memory that a thread of any GPU can have.
const maxFrame = 512 << 10

func (fr *frame) reset() {
	fr.slots, fr.markers, fr.frameSize, fr.frameAlign, fr.unknownMarker = fr.slots[:0], fr.markers[:0], 0, ir.NoAlign, false
	fr.slotOf.Clear()
}

func (s *selector) addSlot(v ir.Value) {
	f, in := s.f, s.f.Inst(v)
	count, isConst := f.UintValue(f.Arg(v, 0))
	if block := f.BlockOf(v); !isConst || block != f.Entry() && (s.c.Loops(f).Irreducible() || s.c.Loops(f).Of(block) != analysis.NoLoop) {
		return
	}
	size := min(f.SizeOf(in.Elem), maxOffset) * int64(min(count, maxOffset))
	s.slotOf.Set(v, len(s.slots))
	s.slots = append(s.slots, slot{size: min(size, maxOffset), align: max(in.Align, 1)})
}

func (s *selector) layOutFrame() {
	if !s.shareSlots() {
		for i := range s.slots {
			s.place(&s.slots[i], s.frameSize)
		}
	}
	if max(s.frameSize, s.frameAlign.Bytes()) >= maxOffset {
		s.fail("the stack frame takes 1 GiB or more, and a thread has at most %d KiB", maxFrame>>10).Help("keep large arrays in global memory")
	}
}

// place puts a slot at the first aligned offset from start on.
func (fr *frame) place(sl *slot, start int64) {
	sl.offset = sl.align.RoundUp(start)
	fr.frameSize, fr.frameAlign = max(fr.frameSize, sl.offset+sl.size), max(fr.frameAlign, sl.align)
}

// frameName is unique in the module if DWARF may refer to it.
func (s *selector) frameName() abi.Name {
	index := -1
	if s.result.Debug.Level == debug.Full {
		index = s.symbols.Of(s.f.Owner).Index
	}
	return s.localName("__local_depot", index)
}

func (s *selector) appendFrame(dst []byte) []byte {
	if len(s.slots) == 0 {
		return dst
	}
	name := s.frameName()
	dst = append(strconv.AppendInt(append(dst, "\t.local .align "...), s.frameAlign.Bytes(), 10), " .b8 "...)
	return append(strconv.AppendInt(append(name.AppendTo(dst), '['), max(s.frameSize, 1), 10), "];\n"...)
}

func (s *selector) alloca(v ir.Value, in *ir.Inst, count ir.Value) []ptx.Operand {
	class := s.pointerClass(nvvm.Local)
	var local ptx.Operand
	if s.slotOf.Has(v) {
		local = s.add(s.symbolAddress(s.frameName(), nvvm.Local), ptx.Imm(class, s.slots[s.slotOf.Get(v)].offset))
	} else {
		s.require("an alloca of run-time size or in a loop", dynamicStack)
		if in.Align.Bytes() > maxFrame {
			s.fail("this alloca is aligned to %d bytes, and a thread has at most %d KiB of stack", in.Align.Bytes(), maxFrame>>10).Help("align it less")
		}
		n := s.scalar(count)
		n = s.extend(s.fit(n, min(n.Class, class)), min(s.shapeOf(count).bits, class.Bits()), false, class)
		size := s.b.InReg(s.multiply(n, ptx.Imm(class, s.f.SizeOf(in.Elem)), false))
		local = s.b.NewReg(class)
		s.b.Put("\talloca", class.Int(false).String(), " ")
		s.b.Def(local)
		s.b.Uses(ptx.U64, size, ptx.Imm(ptx.R64, max(in.Align.Bytes(), 8)))
		s.b.End(ptx.Kept)
	}
	return s.single(s.moveSpace(local, nvvm.Local, s.f.Space(in.Type)))
}

// saveStack selects stacksave. Where the stack pointer cannot move, saving and restoring it is nothing.
func (s *selector) saveStack(t ir.Type) ptx.Operand {
	if !s.allows(dynamicStack) {
		return ptx.Imm(s.shape(t).class, 0)
	}
	return s.moveSpace(s.readState("stacksave", s.pointerClass(nvvm.Local).Int(false), ";"), nvvm.Local, s.f.Space(t))
}

func (s *selector) restoreStack(saved ir.Value) {
	if !s.allows(dynamicStack) {
		return
	}
	local := s.b.InReg(s.moveSpace(s.scalar(saved), s.f.Space(s.f.Type(saved)), nvvm.Local))
	s.b.Put("\tstackrestore", local.Class.Int(false).String(), " ")
	s.b.Use(local, ptx.U64)
	s.b.Put(";")
	s.b.End(ptx.Kept)
}
