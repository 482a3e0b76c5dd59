package isel

import (
	"github.com/llptx/llptx/internal/codegen/abi"
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// localName returns a name that the function declares for itself.
func (s *selector) localName(stem string, index int) abi.Name {
	return abi.Name{Stem: stem, Index: index, Suffix: s.symbols.LocalSuffix}
}

func (s *selector) paramAccess(name abi.Name, p *abi.Param) access {
	return access{address: address{name: s.addName(name), space: nvvm.Param}, align: p.Align}
}

// receiveParams gives a value to each parameter that is used.
func (s *selector) receiveParams() {
	f, own := s.f, s.symbols.Of(s.f.Owner)
	for i := range f.NumParams() {
		v, p, name := f.Param(i), &s.signature.Params[i], s.symbols.ParamName(own, i)
		switch {
		case s.uses[v].count == 0:
		case p.Size == 0:
			s.locals[v] = s.filled(f.Type(v), ptx.Operand{})
		case !p.ByVal:
			s.locals[v] = s.receive(name, p, v)
		case s.signature.Kernel: // its one user is the intrinsic that types it in the parameter space
			s.locals[v] = s.single(s.symbolAddress(name, nvvm.Param))
		default:
			s.locals[v] = s.single(s.receiveByVal(v, p, name))
		}
	}
}

// receive reads the parameter or result v.
func (s *selector) receive(name abi.Name, p *abi.Param, v ir.Value) []ptx.Operand {
	a, sh := s.paramAccess(name, p), s.shape(p.Type)
	if p.Array || p.Size < 4 {
		s.suitUser(&a, v)
		return s.read(&a, p.Type)
	}
	// Other than a kernel's, a scalar is in a register already, and is cheapest to take whole.
	whole := []chunk{{Operand: ptx.Operand{Class: ptx.ClassFor(8 * int(p.Size))}, size: int(p.Size)}}
	s.emitLoad(&a, whole)
	if isLaunched := s.signature.Kernel && !s.f.IsInst(v); (p.SignExt || p.ZeroExt) && !isLaunched {
		s.bounded(whole[0].Operand, sh.bits, p.SignExt)
	}
	return s.single(s.fit(whole[0].Operand, sh.class))
}

// receiveByVal returns the address of a device function's parameter. Taking it makes ptxas copy the
// parameter to the stack, which is avoided if it is only read at fixed offsets.
func (s *selector) receiveByVal(v ir.Value, p *abi.Param, name abi.Name) ptx.Operand {
	o := s.symbolAddress(name, nvvm.Local)
	known := fact{origin: fromOffset, name: s.fact(o).name, space: nvvm.Param, inParam: true}
	s.note(o, fact{})
	if s.isOnlyRead(v, p.Size) {
		s.note(o, known)
	} else if p.PointeeAlign > p.Align {
		s.fail("a byval parameter is aligned to %d bytes, but PTX allows %d", p.PointeeAlign.Bytes(), p.Align.Bytes()).Help("pass a pointer instead")
	}
	return s.moveSpace(o, nvvm.Local, s.f.Space(s.f.Type(v)))
}

// isOnlyRead reports whether a parameter is only read, at fixed offsets within its size. Others crash ptxas.
func (s *selector) isOnlyRead(param ir.Value, size int64) bool {
	type pointer struct {
		value  ir.Value
		offset int64
	}
	f := s.f
	for pointers := []pointer{{param, 0}}; len(pointers) > 0; {
		p := scratch.Pop(&pointers)
		for user, operand := range f.Uses(p.value) {
			var read ir.Type
			switch f.Op(user) {
			case ir.Load:
				read = f.Type(user)
			case ir.Call:
				byVal, _ := f.CallAttr(user, ir.ParamSlot(operand), ir.AttrByVal)
				read = byVal.Type
			case ir.AddrSpaceCast:
				pointers = append(pointers, pointer{user, p.offset})
				continue
			case ir.GEP:
				step, ok := f.ConstOffset(user)
				if to := p.offset + step; ok && f.Kind(f.Type(user)) == ir.PtrKind && 0 <= to && to < size {
					pointers = append(pointers, pointer{user, to})
					continue
				}
			}
			if read == ir.NoType || p.offset+f.StoreSize(read) > size {
				return false
			}
		}
	}
	return true
}

// send writes an argument or a result.
func (s *selector) send(name abi.Name, p *abi.Param, v ir.Value) {
	to := s.paramAccess(name, p)
	switch sh := s.shape(p.Type); {
	case p.ByVal:
		s.copyBytes(to, access{address: s.specificAddress(v), align: p.PointeeAlign}, p)
	case p.Array:
		s.write(&to, s.of(v), p.Type)
	default:
		x := s.extend(s.scalar(v), sh.bits, p.SignExt, ptx.ClassFor(8*int(p.Size)))
		s.emitStore(&to, []chunk{{Operand: x, size: int(p.Size)}})
	}
}

// copyBytes copies a byval argument to its parameter. PTX allows only fixed offsets there, and so no loop.
func (s *selector) copyBytes(to, from access, p *abi.Param) {
	if p.Size > maxValueParts {
		s.fail("this passes %d bytes by value, and the most is %d", p.Size, maxValueParts).Help("pass a pointer instead")
		return
	}
	if from.align == ir.NoAlign {
		from.align = s.f.AlignOf(p.Type)
	}
	for left := p.Size; left > 0; {
		n := min(left, 16)
		t := s.f.VectorType(ir.I8, int(n))
		if from.align >= ir.AlignTo(8) && n%8 == 0 {
			t = s.f.VectorType(ir.I64, int(n/8))
		}
		s.write(&to, s.read(&from, t), t)
		to.offset, from.offset, left = to.offset+n, from.offset+n, left-n
		to.align, from.align = to.align.At(n), from.align.At(n)
	}
}

func (s *selector) returnFrom(result []ir.Value) {
	if p := &s.signature.Result; p.Size > 0 {
		s.send(s.symbols.ResultName(), p, result[0])
	}
	s.b.Statement("ret;")
}
