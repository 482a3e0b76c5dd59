package irtext

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/llptx/llptx/ir"
)

func (p *parser) typedConstant() ir.Value { return p.constant(p.valueType()) }

// constant reads a constant of type t.
func (p *parser) constant(t ir.Type) ir.Value {
	at := p.at
	switch c := p.peek(); {
	case isDigit(c) || c == '-' || c == '+':
		return p.numeral(t)
	case c == '@':
		return p.globalAddr(t)
	case c == '<' || c == '[' || c == '{':
		return p.aggregate(t)
	case t == ir.Metadata:
		p.expected("metadata")
	}
	var v ir.Value
	switch w := p.word(); w {
	case "poison":
		return p.c.Poison(t)
	case "undef":
		return p.c.Undef(t)
	case "zeroinitializer":
		return p.c.Zero(t)
	case "null":
		p.require(p.c.Kind(t) == ir.PtrKind, at, t)
		return p.c.Zero(t)
	case "none":
		v = p.c.Zero(ir.Token)
	case "true", "false":
		v = ir.Bool(w == "true")
	case "c":
		data := p.text()
		v = p.c.FromBytes(p.c.ArrayType(ir.I8, len(data)), data)
	case "splat":
		p.require(p.c.Kind(t) == ir.VectorKind, at, t)
		p.expand(t)
		p.expect('(')
		v = p.c.Splat(t, p.member(p.c.Elem(t)))
		p.expect(')')
	case "blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth":
		p.unsupported(at, "the constant '"+w+"'", "PTX can take the plain address of a function or variable only")
	default:
		if strings.HasPrefix(w, "u0x") || strings.HasPrefix(w, "s0x") {
			return p.hexInteger(at, w, t)
		}
		p.at = at
		v = p.expression()
	}
	if has := p.c.Type(v); has != t {
		p.mismatch(at, has, t)
	}
	return v
}

func (p *parser) require(fits bool, at int, t ir.Type) {
	if !fits {
		p.fail(at, "write a constant of that type", "'%s' is not a constant of type %s", p.tokenAt(at), p.typeName(t))
	}
}

// member reads a typed constant that must have the type want.
func (p *parser) member(want ir.Type) ir.Value {
	p.expectType(want)
	p.nest()
	v := p.constant(want)
	p.depth--
	return v
}

func (p *parser) expectType(want ir.Type) {
	at := p.at
	if t := p.typ(); t != want {
		p.fail(at, "make the member and the type of the whole agree", "expected a member of type %s, found %s", p.typeName(want), p.typeName(t))
	}
}

func (p *parser) numeral(t ir.Type) ir.Value {
	if n, end := p.digits(p.at); t <= ir.I64 && end > p.at && n < 1<<26 && !isNameByte(p.byteAt(end)) {
		p.moveTo(end)
		return p.c.Int(t, int64(n))
	}
	kind := p.c.Kind(t)
	p.require(kind == ir.IntKind || kind == ir.FloatKind, p.at, t)
	switch {
	case p.c.Bits(t) <= 64:
		return p.scalar(t, p.scalarBits(t))
	case kind == ir.IntKind:
		return p.c.BigInt(t, p.bigInteger(t))
	}
	return p.wideFloat(t)
}

// scalarBits reads an integer or float up to 64 bits wide.
func (p *parser) scalarBits(t ir.Type) uint64 {
	if ir.Half <= t && t <= ir.Double {
		return p.floatBits(t)
	}
	start := p.at
	negative := p.peek() == '-'
	if negative {
		start++
	}
	n, end := p.digits(start)
	p.require(end > start && !isNameByte(p.byteAt(end)), p.at, t)
	if n == math.MaxUint64 {
		x := p.bigInteger(t)
		return x.And(x, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	}
	p.moveTo(end)
	if negative {
		return -n
	}
	return n
}

func (p *parser) bigInteger(t ir.Type) *big.Int {
	at := p.at
	p.expand(t)
	text := p.word()
	p.require(len(text) <= ir.MaxIntBits/3, at, t)
	x, ok := new(big.Int).SetString(text, 10)
	p.require(ok, at, t)
	return x
}

// hexInteger converts u0x... or s0x..., whose highest set bit is its sign.
func (p *parser) hexInteger(at int, text string, t ir.Type) ir.Value {
	p.require(len(text) <= ir.MaxIntBits, at, t)
	x, ok := new(big.Int).SetString(text[len("u0x"):], 16)
	p.require(ok && p.c.Kind(t) == ir.IntKind, at, t)
	p.expand(t)
	if text[0] == 's' && x.Sign() != 0 {
		x.Sub(x, new(big.Int).Lsh(big.NewInt(1), uint(x.BitLen())))
	}
	return p.c.BigInt(t, x)
}

func (p *parser) floatText() string {
	start, end := p.at, p.nameEnd(p.at+1)
	if p.byteAt(end) == '+' {
		end = p.nameEnd(end + 1)
	}
	p.moveTo(end)
	return p.src[start:end]
}

// hexPrefix returns what starts the bits of a float that is not written as a double.
func hexPrefix(t ir.Type) string {
	return [...]string{ir.Half: "0xH", ir.BFloat: "0xR", ir.FP128: "0xL", ir.X86FP80: "0xK", ir.PPCFP128: "0xM"}[t]
}

func (p *parser) floatBits(t ir.Type) uint64 {
	at := p.at
	text := p.floatText()
	if digits, ok := strings.CutPrefix(text, hexPrefix(t)); ok && t <= ir.BFloat {
		bits, err := strconv.ParseUint(digits, 16, 16)
		p.require(err == nil, at, t)
		return bits
	}
	var x float64
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		bits, err := strconv.ParseUint(digits, 16, 64)
		p.require(err == nil, at, t)
		x = math.Float64frombits(bits)
	} else {
		var err error
		x, err = strconv.ParseFloat(text, 64)
		p.require(strings.IndexByte(text, '.') > 0 && (err == nil || math.IsInf(x, 0)), at, t)
	}
	bits := ir.EncodeFloat(t, x)
	if nearest := ir.DecodeFloat(t, bits); nearest != x && !math.IsNaN(x) {
		p.fail(at, "the nearest is written "+string(appendFloat(nil, t, bits)), "%s is not exactly a %s", clip(text), p.typeName(t))
	}
	return bits
}

// wideFloat reads a float of more than 64 bits. One of 128 is written low half first.
func (p *parser) wideFloat(t ir.Type) ir.Value {
	at, size := p.at, int(p.c.StoreSize(t))
	digits, ok := strings.CutPrefix(p.floatText(), hexPrefix(t))
	p.require(ok && len(digits) <= 2*size, at, t)
	x, ok := new(big.Int).SetString(digits, 16)
	p.require(ok && x.Sign() >= 0, at, t)
	data := x.FillBytes(make([]byte, size))
	if t != ir.X86FP80 {
		data = slices.Concat(data[8:], data[:8])
	}
	slices.Reverse(data)
	return p.c.FromBytes(t, asString(data))
}

func (p *parser) aggregate(t ir.Type) ir.Value {
	at, kind := p.at, p.c.Kind(t)
	opener, closer := aggregateBrackets(kind)
	packed := p.c.IsPacked(t)
	p.require((kind == ir.VectorKind || p.c.IsAggregate(t)) && (!packed || p.eat('<')) && p.eat(opener), at, t)
	if kind == ir.ArrayKind && p.c.Len(t) == 0 && p.eat(closer) {
		return p.c.Poison(t) // as LLVM reads it
	}
	if kind == ir.ArrayKind && ir.IsDataElem(p.c.Elem(t)) {
		if v := p.dataArray(t); v != ir.NoValue {
			return v
		}
	}
	base, want := len(p.valueStack), p.c.Len(t)
	n := 0
	for ; p.more(n == 0, closer); n++ {
		if n < want {
			v := p.member(p.c.Member(t, n))
			p.valueStack = append(p.valueStack, v)
		} else {
			p.fail(p.at, "remove members, or correct the type", "the constant has more than the %d members of %s", want, p.typeName(t))
		}
	}
	if n < want {
		p.fail(at, "add members, or correct the type", "the constant has %d of the %d members of %s", n, want, p.typeName(t))
	}
	if packed {
		p.expect('>')
	}
	v := p.c.Aggregate(t, p.valueStack[base:])
	p.valueStack = p.valueStack[:base]
	return v
}

func aggregateBrackets(kind ir.Kind) (opener, closer byte) {
	switch kind {
	case ir.ArrayKind:
		return '[', ']'
	case ir.VectorKind:
		return '<', '>'
	}
	return '{', '}'
}

// dataArray reads the rest of an array of numerals straight into bytes. If the array
// holds anything else, it reads nothing and returns NoValue.
func (p *parser) dataArray(t ir.Type) ir.Value {
	start, elem, want := p.at, p.c.Elem(t), p.c.Len(t)
	size := int(p.c.StoreSize(elem))
	data := make([]byte, 0, min(want, (len(p.src)-start)/len("i8 0,"))*size+8)
	for n := 0; p.more(n == 0, ']'); n++ {
		p.expectType(elem)
		if !isDigit(p.peek()) && p.peek() != '-' {
			p.at = start
			return ir.NoValue
		}
		data = binary.LittleEndian.AppendUint64(data, p.scalarBits(elem))[:len(data)+size]
	}
	if len(data) != want*size {
		p.at = start
		return ir.NoValue
	}
	return p.c.FromBytes(t, asString(data))
}
