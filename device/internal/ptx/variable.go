package ptx

import (
	"math"
	"slices"
)

const (
	maxSize  = 1 << 40 // of a variable, in bytes
	maxAlign = 1 << 24
)

// declarations reads one statement that declares variables.
func (p *parser) declarations(extern bool) (vars []*Variable) {
	common := p.specifiers()
	common.Extern = extern
	p.commaList(func() { vars = append(vars, p.declarator(common)) })
	p.expect(";")
	return vars
}

// attribute skips .attribute(...).
func (p *parser) attribute() bool {
	if !p.accept(".attribute") {
		return false
	}
	p.expect("(")
	for p.kind == directive || p.text == "," {
		p.next()
		if p.text == "(" {
			p.skipPast(")")
		}
	}
	p.expect(")")
	return true
}

// specifiers reads the directives before a variable's name.
func (p *parser) specifiers() Variable {
	v := Variable{Line: p.line, Lanes: 1}
	for p.kind == directive {
		if p.attribute() {
			continue
		}
		name := p.next()[1:]
		// After .ptr, a space and an alignment describe what is pointed to.
		switch space := slices.Index(spaceNames[:], name); {
		case space > 0:
			if !v.Pointer {
				v.Space = Space(space)
			}
		case name == "align":
			align := p.count(maxAlign)
			if align == 0 || align&(align-1) != 0 {
				p.fail("the alignment %d is not a power of two", align)
			}
			if !v.Pointer {
				v.Align = align
			}
		case name == "ptr":
			v.Pointer = true
		case name == "v2" || name == "v4" || name == "v8":
			v.Lanes = int(name[1] - '0')
		case typeNamed(name) != 0:
			v.Type = typeNamed(name)
		default:
			p.fail("the directive .%s is not supported", name)
		}
	}
	if v.Space == Generic || v.Type == 0 {
		p.expected("a declaration with a state space and a type")
	}
	v.Size = int64(v.Type.Size() * v.Lanes)
	v.Align = max(v.Align, v.Size)
	return v
}

// declarator reads a name with its dimensions and initialiser.
func (p *parser) declarator(v Variable) *Variable {
	v.Name = p.name()
	if p.accept("<") {
		v.Range = p.count(math.MaxInt32)
		p.expect(">")
	}
	var dims []int64
	for p.accept("[") {
		v.Array = true
		var n int64
		if p.text != "]" {
			n = p.count(maxSize)
		}
		dims = append(dims, n)
		p.expect("]")
	}
	if v.Lanes > 1 {
		dims = append(dims, int64(v.Lanes))
	}
	// sizes[i] is the size of an element at depth i of the initialiser.
	sizes := make([]int64, len(dims)+1)
	sizes[len(dims)] = int64(v.Type.Size())
	for i, n := range slices.Backward(dims) {
		if n > 0 && sizes[i+1] > maxSize/n {
			p.fail("%s is larger than %d bytes", v.Name, maxSize)
		}
		sizes[i] = n * sizes[i+1]
	}
	v.Size = sizes[0]
	if p.accept("=") {
		if v.Type >= TexRef {
			p.skipPast("}")
		} else if end := p.initialiser(&v, 0, sizes); v.Size == 0 {
			v.Size = end
		} else if end > v.Size {
			p.fail("the initialiser of %s has too many elements", v.Name)
		}
	}
	return &v
}

// initialiser reads the element of v at offset and returns where it ends.
func (p *parser) initialiser(v *Variable, offset int64, sizes []int64) int64 {
	if offset > maxSize {
		p.fail("%s is larger than %d bytes", v.Name, maxSize)
	}
	if !p.accept("{") {
		d := p.datum(v.Type)
		d.Offset = offset
		v.Init = append(v.Init, d)
		return offset + int64(v.Type.Size())
	}
	if len(sizes) == 1 {
		p.fail("the initialiser of %s has too many braces", v.Name)
	}
	p.enter()
	defer p.leave()
	end := offset
	p.listUntil("}", func() { end = p.initialiser(v, end, sizes[1:]) })
	return max(end, offset+sizes[0])
}

// datum reads a constant, an address, or MASK(either).
func (p *parser) datum(t Type) (d Datum) {
	o := p.address(&d)
	if o.Kind == Integer && p.accept("(") {
		d.Mask = o.Bits
		o = p.address(&d)
		p.expect(")")
	}
	d.Symbol, d.Bits = o.Name, o.Immediate(t)
	return d
}

func (p *parser) address(d *Datum) Operand {
	if p.text != "generic" || p.peek(0) != '(' {
		return p.expression()
	}
	d.Generic = true
	p.next()
	return p.expression()
}
