package memory

import (
	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/ir"
)

// maxPieces is how many stores may make up an argument.
const maxPieces = 64

// passOriginals makes a call copy each byval argument from where that was itself copied:
//
//	call void @llvm.memcpy(ptr %t, ptr %p, i64 24, i1 false)
//	call void @g(ptr byval(%S) %t)      ; passes %p, which often leaves %t dead
func (fw *Forwarder) passOriginals(call ir.Value, at point) {
	f := fw.f
	for i, arg := range f.CallArgs(call) {
		if f.Op(arg) != ir.Alloca {
			continue
		}
		if byVal, ok := f.CallAttr(call, ir.ParamSlot(i), ir.AttrByVal); ok {
			whole := analysis.Location{Address: fw.aliases.Address(arg), Size: f.SizeOf(byVal.Type)}
			original, align := fw.copiedFrom(whole, at)
			if original != ir.NoValue && f.Type(original) == f.Type(arg) && align >= max(f.ArgAlign(call, i), f.AlignOf(byVal.Type)) {
				f.SetArg(call, i, original)
				f.Attach(call, ir.AttachNoAlias, ir.NoMD)
			}
		}
	}
}

// copiedFrom returns a pointer to the same content as a location's, with its alignment, or NoValue.
// The copy may be a memcpy, or a store of a loaded value for each piece.
func (fw *Forwarder) copiedFrom(whole analysis.Location, at point) (original ir.Value, align ir.Align) {
	f := fw.f
	if s, ok := fw.available(&whole, at); ok && isCopy(f, s.inst) && s.offset == whole.Offset {
		if from, align := fw.original(&s, &whole); fw.unchanged(&from, s.at, at) {
			return f.Arg(s.inst, 1), align
		}
	}
	for done, left := int64(0), maxPieces; done < whole.Size; left-- {
		piece := analysis.Location{Address: whole.Address, Size: 1}
		piece.Offset += done
		s, ok := fw.dominating(&piece, at)
		if !ok || left == 0 || s.offset != piece.Offset || f.Op(s.inst) != ir.Store || !isPlain(f, f.Arg(s.inst, 0), ir.Load) {
			return ir.NoValue, 0
		}
		load := f.Arg(s.inst, 0)
		if done == 0 {
			original, align = f.Pointer(load), f.Inst(load).Align
		}
		from := analysis.Location{Address: fw.aliases.Address(original), Size: s.size}
		from.Offset, piece.Size = from.Offset+done, s.size
		if now, ok := fw.available(&from, at); !ok || now.offset != from.Offset || fw.content(now.inst) != load || !fw.unchanged(&piece, s.at, at) {
			return ir.NoValue, 0
		}
		done += s.size
	}
	return original, align
}
