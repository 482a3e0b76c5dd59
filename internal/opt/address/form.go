package address

import (
	"slices"

	"github.com/llptx/llptx/internal/analysis"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// maxProducts bounds the size of a form.
const maxProducts = 12

// factor is an integer, widened.
type factor struct {
	value     ir.Value
	extension analysis.Extension
}

// product is a number of bytes times one factor or two.
type product struct {
	factors [2]factor // the first is the zero factor if there is only one
	scale   int64
}

// form is the variable part of an address, multiplied out: a base plus a run of products.
type form struct {
	base       ir.Value
	start, end uint32
	hash       uint64 // a sum over the products, so that one can be taken out
}

func mix(x uint64) uint64 {
	x *= scratch.Golden
	return (x ^ x>>32) * scratch.Golden
}

// hash leaves out the handles of constants, which differ from one run to the next.
func (p product) hash() uint64 {
	var both uint64
	for _, x := range p.factors {
		if x.value.IsLocal() {
			both = both<<32 | uint64(x.value)
		}
	}
	return mix(both) * uint64(p.scale)
}

func single(t analysis.Term) product {
	return product{[2]factor{1: {t.Index, t.Extension}}, t.Scale}
}

// formOf returns the form of a root.
func (ch *chainer) formOf(root analysis.Root) form {
	if ch.forms.Has(root) {
		return ch.forms.Get(root)
	}
	base, terms := ch.aliases.Parts(root)
	made := form{base: base, start: uint32(len(ch.products)), hash: mix(^uint64(ch.aliases.Address(base).Root))}
	for _, t := range terms {
		if !ch.multiplyOut(t, made.start) {
			ch.products = addProduct(ch.products, made.start, single(t))
		}
	}
	made.end = uint32(len(ch.products))
	for _, p := range ch.products[made.start:] {
		made.hash += p.hash()
	}
	ch.forms.Set(root, made)
	return made
}

// multiplyOut adds the products of a term that is a sum times one variable, and reports whether it is.
func (ch *chainer) multiplyOut(t analysis.Term, start uint32) bool {
	f := ch.f
	exact := [...]ir.Flags{analysis.Signed: ir.NoSignedWrap, analysis.Unsigned: ir.NoUnsignedWrap}[t.Extension]
	if f.Op(t.Index) != ir.Mul || !f.Flags(t.Index).Has(exact) {
		return false
	}
	for i, arg := range f.Args(t.Index) {
		terms, offset := ch.aliases.Expand(analysis.Term{Scale: t.Scale, Index: arg, Extension: t.Extension}, addressBits)
		if len(terms) != 1 || offset != 0 {
			continue
		}
		by := single(terms[0])
		terms, offset = ch.aliases.Expand(analysis.Term{Scale: by.scale, Index: f.Arg(t.Index, 1-i), Extension: t.Extension}, addressBits)
		for _, other := range terms {
			p := single(other)
			if p.factors[0] = by.factors[1]; p.factors[0].value > p.factors[1].value {
				p.factors[0], p.factors[1] = p.factors[1], p.factors[0]
			}
			ch.products = addProduct(ch.products, start, p)
		}
		ch.products = addProduct(ch.products, start, product{by.factors, offset})
		return true
	}
	return false
}

// addProduct adds to the sum in products[start:].
func addProduct(products []product, start uint32, p product) []product {
	for i := int(start); i < len(products); i++ {
		if products[i].factors == p.factors {
			if products[i].scale += p.scale; products[i].scale == 0 {
				return slices.Delete(products, i, i+1)
			}
			return products
		}
	}
	if p.scale == 0 {
		return products
	}
	return append(products, p)
}

// difference returns one form less another, if that is at most one factor times a constant.
func (ch *chainer) difference(a, b form) (t analysis.Term, ok bool) {
	ch.rest = append(ch.rest[:0], ch.products[a.start:a.end]...)
	for _, p := range ch.products[b.start:b.end] {
		ch.rest = addProduct(ch.rest, 0, product{p.factors, -p.scale})
	}
	if len(ch.rest) != 1 {
		return t, len(ch.rest) == 0 && a.base == b.base
	}
	p := ch.rest[0]
	t = analysis.Term{Scale: p.scale, Index: p.factors[1].value, Extension: p.factors[1].extension}
	return t, a.base == b.base && p.factors[0].value == ir.NoValue && -maxScale <= t.Scale && t.Scale <= maxScale
}
