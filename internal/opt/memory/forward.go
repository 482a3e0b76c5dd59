package memory

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/opt/sroa"
	"github.com/llptx/llptx/internal/pass"
	"github.com/llptx/llptx/ir"
)

// Forwarder finds the loads whose result is known from an access that dominates them:
//
//	store i64 %x, ptr %p
//	%v = load i32, ptr %p               ; becomes a trunc of %x
//
// That holds when nothing on any path between the two may write those bytes, or order this
// thread after another that does. It serves a walk down the dominator tree, so that what
// it finds can be folded at once, and the other way round.
type Forwarder struct {
	pass.Forgetful
	history
	c       *pass.Context
	pending *ir.Func // the function, until its first access
	sawCopy bool
	slicer  sroa.Slicer

	found   []sourceID
	between region
}

// Forward starts a walk over f, in constant time.
func Forward(c *pass.Context, f *ir.Func) *Forwarder {
	fw := pass.Scratch[Forwarder](c)
	fw.c, fw.pending, fw.sawCopy, fw.between.from = c, f, false, ir.NoBlock
	return fw
}

// Weakened is to be called when an instruction has lost a flag that rules out wrapping.
func (fw *Forwarder) Weakened() {
	if fw.pending == nil {
		fw.aliases.Weakened()
	}
}

// Visit must see each instruction that touches memory, with its effects, once, and after those that dominate
// it. For a load it may return a value to replace it by, having put any new instructions
// before it. It returns a store itself if that changes nothing, and otherwise NoValue.
func (fw *Forwarder) Visit(v ir.Value, effects analysis.Effects) ir.Value {
	f := fw.pending
	if f == nil {
		f = fw.f
	}
	plain := !effects.Has(analysis.Ordered)
	if !effects.Has(analysis.Reads | analysis.Writes) {
		return ir.NoValue
	}
	if fw.pending != nil {
		fw.reset(f, fw.c.Aliases(f))
		fw.pending = nil
	}
	if fw.lookedAhead {
		fw.aliases.ForgetAddresses()
		fw.lookedAhead = false
	}
	at := fw.here(f.BlockOf(v))
	switch op := f.Op(v); {
	case op == ir.Load && plain:
		return fw.load(v, at)
	case op == ir.Store && plain:
		return fw.store(v, at)
	case plain && (isFill(f, v) || isCopy(f, v)):
		fw.transfer(v, at)
	default:
		if op == ir.Call {
			fw.passOriginals(v, at)
		}
		if effects.Has(analysis.Writes) {
			fw.addWrite(at.block, write{inst: v})
		}
	}
	return ir.NoValue
}

func (fw *Forwarder) record(inst ir.Value, l *analysis.Location, at point) {
	if l.Size > 0 {
		fw.file(source{offset: l.Offset, size: l.Size, root: l.Root, inst: inst, at: at})
	}
}

func (fw *Forwarder) load(v ir.Value, at point) ir.Value {
	l := fw.aliases.Of(v)
	if s, ok := fw.available(&l, at); ok {
		if value := fw.read(&s, v, &l, at); value != ir.NoValue {
			if s.size == l.Size && s.at != at && fw.f.Op(s.inst) != ir.Call {
				fw.record(s.inst, &l, at) // the next search can stop here
			}
			return value
		}
	} else if fw.sawCopy {
		if value := fw.readOriginal(v, at); value != ir.NoValue {
			return value
		}
	}
	fw.record(v, &l, at)
	return ir.NoValue
}

func (fw *Forwarder) store(v ir.Value, at point) ir.Value {
	l, value := fw.aliases.Of(v), fw.f.Arg(v, 0)
	if s, ok := fw.dominating(&l, at); ok && s.size == l.Size && fw.content(s.inst) == value {
		// The promises of a store that goes say nothing of the writes before it.
		if plain := l.Plain(); fw.unchanged(&plain, s.at, at) {
			return v
		}
	}
	fw.addWrite(at.block, write{l, v, true})
	fw.record(v, &l, fw.here(at.block))
	return ir.NoValue
}

// transfer handles a memset or memcpy. A copy of a copy reads the original, which often
// leaves the first one dead.
func (fw *Forwarder) transfer(call ir.Value, at point) {
	f, to := fw.f, fw.aliases.OfArg(call, 0)
	if isCopy(f, call) && to.Size > 0 {
		fw.sawCopy = true
		from := fw.aliases.OfArg(call, 1)
		if s, ok := fw.available(&from, at); ok && isCopy(f, s.inst) && f.Type(f.Arg(s.inst, 1)) == f.Type(f.Arg(call, 1)) {
			original, align := fw.original(&s, &from)
			if align >= f.ArgAlign(call, 1) && !fw.aliases.MayAlias(&original, &to, analysis.Iterations{}) && fw.unchanged(&original, s.at, at) {
				b := f.Before(call)
				f.SetArg(call, 1, b.Offset(f.Arg(s.inst, 1), from.Offset-s.offset))
				f.SetAttached(call, nil)
			}
		}
	}
	fw.addWrite(at.block, write{inst: call})
	fw.record(call, &to, fw.here(at.block))
}

// original returns where some of the bytes that a memcpy wrote came from, and their alignment.
func (fw *Forwarder) original(copied *source, part *analysis.Location) (analysis.Location, ir.Align) {
	from, skip := fw.aliases.OfArg(copied.inst, 1), part.Offset-copied.offset
	from.Offset, from.Size = from.Offset+skip, part.Size
	return from.Plain(), fw.f.ArgAlign(copied.inst, 1).At(skip)
}

// content returns the value that a load or store moved, and NoValue for a call.
func (fw *Forwarder) content(inst ir.Value) ir.Value {
	switch fw.f.Op(inst) {
	case ir.Load, ir.BitCast: // the stub of a load that has been merged
		return inst
	case ir.Store:
		return fw.f.Arg(inst, 0)
	}
	return ir.NoValue
}

// read returns the result of a load, given a source that is still good there, or NoValue.
func (fw *Forwarder) read(s *source, load ir.Value, l *analysis.Location, at point) ir.Value {
	f, t := fw.f, fw.f.Type(load)
	switch value := fw.content(s.inst); {
	case value != ir.NoValue:
		if !mayStandIn(f, s.inst, load) {
			return ir.NoValue
		} else if f.Type(value) == t {
			return value
		} else if isBytes(f, t) && isBytes(f, f.Type(value)) {
			return fw.slicer.Slice(f, load, value, l.Offset-s.offset)
		}
	case isFill(f, s.inst):
		if fill := f.Arg(s.inst, 1); f.IsZero(fill) {
			return f.Zero(t)
		} else if isBytes(f, t) && l.Size <= 8 {
			return fw.slicer.Fill(f, load, fill)
		}
	default:
		original, align := fw.original(s, l)
		if align >= min(f.Inst(load).Align, ir.AlignTo(l.Size)) && fw.unchanged(&original, s.at, at) {
			b := f.Before(load)
			return b.Load(t, b.Offset(f.Arg(s.inst, 1), l.Offset-s.offset), align)
		}
	}
	return ir.NoValue
}

// isBytes reports whether t is a scalar or a short vector that is exactly the bytes it is stored in.
func isBytes(f *ir.Func, t ir.Type) bool {
	return !f.IsAggregate(t) && f.Bits(f.Scalar(t))%8 == 0 && f.StoreSize(t) <= maxFiledSize
}

// mayStandIn reports whether an earlier access gives poison only where a load would.
func mayStandIn(f *ir.Func, earlier, load ir.Value) bool {
	attached := f.Attached(earlier)
	return attached.Find(ir.AttachNoUndef) != ir.NoMD || !slices.ContainsFunc(attached, func(a ir.Attachment) bool {
		return (a.Kind == ir.AttachRange || a.Kind == ir.AttachNonNull || a.Kind == ir.AttachAlign) && f.Attached(load).Find(a.Kind) != a.Node
	})
}

// available returns a source that says what a location holds at a point.
func (fw *Forwarder) available(l *analysis.Location, at point) (source, bool) {
	s, ok := fw.dominating(l, at)
	return s, ok && fw.unchanged(l, s.at, at)
}

// dominating returns the latest source for a location that dominates a point.
func (fw *Forwarder) dominating(l *analysis.Location, at point) (source, bool) {
	fw.found = fw.covering(fw.found[:0], l)
	for _, id := range fw.found {
		if s := &fw.sources[id]; s.at.block == at.block || fw.dominators().Dominates(s.at.block, at.block) {
			return *s, true
		}
	}
	return source{}, false
}

func (fw *Forwarder) dominators() *analysis.Dominators {
	if fw.dom == nil {
		fw.dom = fw.c.Dominators(fw.f)
	}
	return fw.dom
}

// unchanged reports whether nothing writes a location between a point and one that it dominates.
func (fw *Forwarder) unchanged(l *analysis.Location, from, to point) bool {
	budget, it := maxWrites, analysis.Iterations{}
	switch {
	case from == to || fw.aliases.IsInvariant(l):
		return true
	case from.block == to.block:
		return fw.spare(fw.writes[from.writes:to.writes], l, it, &budget)
	}
	between := &fw.between
	between.find(fw.dominators(), from.block, to.block)
	if between.tooLarge {
		return false
	}
	it.NewScopes = between.hasLoop
	if !fw.spare(fw.writesBefore(to), l, it, &budget) {
		return false
	}
	for _, b := range between.blocks[1:] {
		if !fw.spare(fw.writesOf(b, b != to.block), l, it, &budget) {
			return false
		}
	}
	return fw.spare(fw.writesAfter(from), l, it, &budget)
}
