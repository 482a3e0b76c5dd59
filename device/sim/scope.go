package sim

import (
	"strconv"
	"strings"

	"github.com/llptx/llptx/device/internal/ptx"
)

// A scope holds the names declared between a pair of braces.
type scope struct {
	outer   *scope
	symbols map[string]symbol
	ranges  map[string]*ptx.Variable // %r<9>, by prefix; each register is made at its first use
	labels  map[string]*label
	top     int64 // of the frame; a closed scope's bytes are used again
}

// A symbol is a register, or a variable at the address in reg plus offset.
type symbol struct {
	decl     *ptx.Variable
	space    ptx.Space // where it is in fact: a function's parameters are local
	reg      reg
	offset   uint64
	variadic bool // an unsized parameter, which stays in the caller's frame
}

// A label is a place in the code or, if it has targets, a .branchtargets list.
type label struct {
	step    int32
	targets []ptx.Operand
}

// findLabels returns the labels of each scope, in the order that the scopes open.
func findLabels(body []ptx.Stmt) (scopes []map[string]*label) {
	var open []int
	for _, s := range body {
		switch s.Kind {
		case ptx.Open:
			open = append(open, len(scopes))
			scopes = append(scopes, nil)
		case ptx.Close:
			open = open[:len(open)-1]
		case ptx.Label, ptx.BranchTargets:
			labels := &scopes[open[len(open)-1]]
			if *labels == nil {
				*labels = map[string]*label{}
			}
			if (*labels)[s.Name] != nil {
				refuse(s.Line, "the label %s is defined twice", s.Name)
			}
			(*labels)[s.Name] = &label{targets: s.Operands}
		}
	}
	return scopes
}

func (d *decoder) openScope() {
	inner := &scope{outer: d.scope, symbols: map[string]symbol{}, ranges: map[string]*ptx.Variable{}}
	if d.scope != nil {
		inner.top = d.scope.top
	}
	d.scope = inner
}

func (d *decoder) label(o ptx.Operand) *label {
	for s := d.scope; s != nil; s = s.outer {
		if l := s.labels[o.Name]; l != nil {
			return l
		}
	}
	d.fail("the label %s is not defined", o.Name)
	return nil
}

func (d *decoder) declareParameters() {
	f := d.fn
	if f.syntax.Entry {
		for i, v := range f.syntax.Params {
			addr := paramBase + uint64(d.program.kernel.Params[i].Offset)
			d.scope.symbols[v.Name] = symbol{decl: v, space: ptx.Param, reg: d.immediate(addr)}
		}
		return
	}
	for _, v := range f.syntax.Results {
		f.results = append(f.results, d.declare(v).slot())
	}
	for _, v := range f.syntax.Params {
		if v.Size == 0 {
			d.scope.symbols[v.Name] = symbol{decl: v, space: ptx.Local, reg: d.newRegisters(1), variadic: true}
		} else {
			d.declare(v)
		}
		f.params = append(f.params, d.scope.symbols[v.Name].slot())
	}
}

func (d *decoder) declare(v *ptx.Variable) (s symbol) {
	switch {
	case v.Space == ptx.Reg && v.Range > 0:
		d.scope.ranges[v.Name] = v
		return s
	case v.Space == ptx.Reg:
		s = d.newRegister(v)
	case v.Space == ptx.Local || v.Space == ptx.Param:
		s = d.allocateInFrame(d.scope, v)
	default:
		s = d.static(v)
	}
	d.scope.symbols[v.Name] = s
	return s
}

func (d *decoder) newRegisters(n int) reg {
	d.fn.registers += n
	return reg(d.fn.registers - n)
}

// words returns the number of registers that hold a value of type t.
func words(t ptx.Type) int { return (t.Size() + 7) / 8 }

func (d *decoder) newRegister(v *ptx.Variable) symbol {
	return symbol{decl: v, space: ptx.Reg, reg: d.newRegisters(v.Lanes * words(v.Type))}
}

func (d *decoder) allocateInFrame(in *scope, v *ptx.Variable) symbol {
	offset := place(in.top, v.Align)
	if in.top = offset + v.Size; in.top > maxStackBytes {
		refuse(v.Line, "%s takes local memory past its limit of %d bytes", v.Name, maxStackBytes)
	}
	d.fn.frameSize, d.fn.frameAlign = max(d.fn.frameSize, in.top), max(d.fn.frameAlign, 2*v.Align)
	return symbol{decl: v, space: ptx.Local, reg: framePointer, offset: uint64(offset)}
}

// static returns the symbol of a variable that outlives the function.
func (d *decoder) static(v *ptx.Variable) symbol {
	s, m := symbol{decl: v, space: v.Space}, d.program.module
	switch {
	case v.Space == ptx.Shared:
		addr := d.program.sharedAddress(v)
		s.reg = d.program.constant(addr.bits, addr.origin)
	case m.storage[v] != nil:
		s.reg = d.immediate(m.addressOf(v))
	case v.Extern:
		d.fail("the variable %s is declared but not defined; link the module that defines it", v.Name)
	default:
		d.fail("the CPU executor does not support %s, a .%s variable outside a function", v.Name, v.Space)
	}
	return s
}

// lookUp finds a register, a component of a vector register, or a variable.
func (d *decoder) lookUp(name string) (symbol, bool) {
	for s := d.scope; s != nil; s = s.outer {
		if found, ok := s.symbols[name]; ok {
			return found, true
		}
		if v := s.rangeOf(name); v != nil {
			s.symbols[name] = d.newRegister(v)
			return s.symbols[name], true
		}
	}
	if v := d.program.module.vars[name]; v != nil {
		return d.static(v), true
	}
	if vector, component, ok := strings.Cut(name, "."); ok && len(component) == 1 {
		s, ok := d.lookUp(vector)
		if i := strings.Index("xyzwrgba", component) % 4; ok && s.space == ptx.Reg && 0 <= i && i < s.decl.Lanes {
			s.reg += reg(i)
			return s, true
		}
	}
	return symbol{}, false
}

// rangeOf returns the declaration such as %r<9> that covers name, or nil.
func (s *scope) rangeOf(name string) *ptx.Variable {
	// The prefix may itself end in digits, so try each split.
	for i := len(name) - 1; i > 0 && len(s.ranges) > 0; i-- {
		n, err := strconv.ParseUint(name[i:], 10, 32)
		if err != nil {
			break
		}
		if v := s.ranges[name[:i]]; v != nil && int64(n) < v.Range {
			return v
		}
	}
	return nil
}

func (d *decoder) register(name string) symbol {
	s, ok := d.lookUp(name)
	if !ok || s.space != ptx.Reg {
		d.fail("%q is not a declared register", name)
	}
	return s
}
