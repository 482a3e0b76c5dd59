package symbol

import (
	"fmt"

	"github.com/llptx/llptx/internal/nvvm"
	"github.com/llptx/llptx/ir"
)

// address is a number that may be relative to a symbol, as the loader will work it out.
type address struct {
	symbol  *Symbol
	offset  int64
	generic bool
	// bytes is how many of its low bytes are left after truncation. The others are zero.
	bytes int64
}

// relocation is an address stored in a variable.
type relocation struct {
	at int64
	address
}

// image is the initial content of a variable. Bytes past the end of data are zero.
type image struct {
	data        []byte
	relocations []relocation // in order
}

// imager turns constants into an image.
type imager struct {
	*ir.Context
	table *Table
	image
	err error
}

func (m *imager) fail(format string, args ...any) {
	if m.err == nil {
		m.err = fmt.Errorf(format, args...)
	}
}

// maxImage is the most bytes that an initialiser may spell out.
const maxImage = 1 << 30

// room returns size bytes of the image, and adds them if need be.
func (m *imager) room(at, size int64) []byte {
	if at+size > maxImage {
		m.fail("it has data more than 1 GiB from its start")
		return make([]byte, size)
	}
	if missing := at + size - int64(len(m.data)); missing > 0 {
		m.data = append(m.data, make([]byte, missing)...)
	}
	return m.data[at : at+size]
}

// put stores a constant at a byte offset.
func (m *imager) put(at int64, v ir.Value) {
	t := m.Type(v)
	switch op := m.Op(v); {
	case op == ir.ConstZero || m.IsUndef(v) || m.err != nil:
	case op == ir.ConstData:
		copy(m.room(at, m.StoreSize(t)), m.Data(v))
	case op == ir.ConstInt || op == ir.ConstFloat:
		var buffer [16]byte
		copy(m.room(at, m.StoreSize(t)), m.AppendBytes(buffer[:0], v))
	case op == ir.ConstAggregate && m.Kind(t) == ir.VectorKind && m.Bits(m.Elem(t))%8 != 0:
		m.putBits(at, v)
	case op == ir.ConstAggregate:
		for i, member := range m.Args(v) {
			m.put(at+m.OffsetOf(t, i), member)
		}
	case op == ir.BitCast:
		m.put(at, m.Args(v)[0])
	default:
		m.putAddress(at, m.evaluate(v), m.StoreSize(t))
	}
}

// putBits stores a vector whose elements are not whole bytes, with nothing between them.
func (m *imager) putBits(at int64, v ir.Value) {
	data, width := m.room(at, m.StoreSize(m.Type(v))), m.Bits(m.Elem(m.Type(v)))
	for i, elem := range m.Args(v) {
		x := m.BigValue(elem, false)
		if x == nil && !m.IsUndef(elem) {
			m.fail("an element of a %s is an expression", m.TypeString(m.Type(v)))
		}
		for bit := 0; x != nil && bit < width; bit++ {
			data[(i*width+bit)/8] |= byte(x.Bit(bit)) << ((i*width + bit) % 8)
		}
	}
}

func (m *imager) putAddress(at int64, a address, size int64) {
	data := m.room(at, size)
	if a.symbol == nil {
		for i := range data[:min(size, 8)] {
			data[i] = byte(a.offset >> (8 * i))
		}
		return
	}
	if space := a.symbol.Space(); a.symbol.Global.Kind == ir.Variable && space != nvvm.Global && space != nvvm.Const {
		m.fail("the address of @%s, in address space %d, is not known until a kernel runs", a.symbol.Global.Name(), space)
	}
	if a.symbol.Global.Kind == ir.Function && a.offset != 0 {
		m.fail("PTX cannot add a number to the address of the function @%s", a.symbol.Global.Name())
	}
	m.relocations = append(m.relocations, relocation{at, a})
}

// evaluate returns the value of a scalar constant expression.
func (m *imager) evaluate(v ir.Value) address {
	t := m.Type(v)
	if m.Kind(t) == ir.VectorKind {
		m.fail("it has a %v expression of type %s", m.Op(v), m.TypeString(t))
		return address{}
	}
	a := m.apply(v)
	switch bits := m.Bits(t); {
	case a.symbol == nil && bits < 64:
		a.offset &= 1<<bits - 1
	case a.symbol != nil && bits%8 != 0:
		m.fail("it cuts an address down to %d bits", bits)
	case a.symbol != nil:
		a.bytes = min(a.bytes, int64(bits/8))
	}
	return a
}

func (m *imager) apply(v ir.Value) address {
	op, args := m.Op(v), m.Args(v)
	switch op {
	case ir.ConstZero, ir.Undef, ir.Poison:
		return address{}
	case ir.ConstInt:
		if x, ok := m.UintValue(v); ok {
			return address{offset: int64(x)}
		}
	case ir.GlobalAddr:
		return m.addressOf(m.Global(v))
	case ir.PtrToInt, ir.PtrToAddr, ir.IntToPtr, ir.BitCast, ir.Trunc, ir.ZExt:
		return m.evaluate(args[0])
	case ir.AddrSpaceCast:
		a := m.evaluate(args[0])
		if from, to := m.Space(m.Type(args[0])), m.Space(m.Type(v)); a.symbol == nil && a.offset != 0 && max(from, to) > nvvm.Global {
			m.fail("the cast of a number from address space %d to %d is not known until a kernel runs", from, to)
		}
		if a.symbol != nil {
			a.bytes = 8
			a.generic = m.Space(m.Type(v)) == nvvm.Generic && a.symbol.Global.Kind == ir.Variable
		}
		return a
	case ir.GEP:
		a := m.whole(args[0])
		for term := range m.IndexTerms(m.Inst(v).Elem, args[1:]) {
			a.offset += term.Offset
			if term.Index != ir.NoValue {
				a = m.sum(a, m.index(term.Index), term.Scale)
			}
		}
		return a
	case ir.Add:
		return m.sum(m.whole(args[0]), m.whole(args[1]), 1)
	case ir.Sub:
		return m.sum(m.whole(args[0]), m.whole(args[1]), -1)
	case ir.Mul, ir.Xor:
		x, y := m.evaluate(args[0]), m.evaluate(args[1])
		if x.symbol == nil && y.symbol == nil && op == ir.Mul {
			return address{offset: x.offset * y.offset}
		} else if x.symbol == nil && y.symbol == nil {
			return address{offset: x.offset ^ y.offset}
		}
	}
	m.fail("PTX cannot spell its %v expression", op)
	return address{}
}

// whole evaluates an operand of arithmetic, which must not have been truncated and widened again.
func (m *imager) whole(v ir.Value) address {
	a := m.evaluate(v)
	if a.symbol != nil && a.bytes < m.StoreSize(m.Type(v)) {
		m.fail("it does arithmetic on a truncated address")
	}
	return a
}

// index evaluates an index of a getelementptr, which is extended with its sign.
func (m *imager) index(v ir.Value) address {
	a, spare := m.whole(v), max(64-m.Bits(m.Type(v)), 0)
	if a.symbol != nil && spare > 0 {
		m.fail("it does arithmetic on a truncated address")
	}
	a.offset = a.offset << spare >> spare
	return a
}

// sum returns x + y*scale.
func (m *imager) sum(x, y address, scale int64) address {
	offset := x.offset + y.offset*scale
	switch {
	case y.symbol == nil:
	case x.symbol == nil && scale == 1:
		x = y
	case x.symbol == y.symbol && x.generic == y.generic && scale == -1:
		x = address{}
	default:
		m.fail("PTX can only add a number to the address of @%s", y.symbol.Global.Name())
	}
	x.offset = offset
	return x
}

func (m *imager) addressOf(g *ir.Global) address {
	if g.Kind == ir.Alias {
		return m.evaluate(g.Init)
	}
	s := m.table.Of(g)
	if s == nil || s.IsSystemCall() {
		m.fail("@%s has no address", g.Name())
		return address{}
	}
	return address{symbol: s, generic: g.Space() != s.Space(), bytes: 8}
}
