package legalize

import (
	"slices"

	"github.com/llptx/llptx/internal/lower"
	"github.com/llptx/llptx/ir"
)

// wideShift shifts by the bits within a word, with one funnel shift for each word, and by whole
// words, with one round of selects for each further bit of the amount. An amount past the
// width gives poison, so its higher bits are ignored.
func wideShift(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	op, amount := f.Op(v), b.Convert(f.Arg(v, 1), ir.I32, false)
	words := b.Words(f.Arg(v, 0), op == ir.AShr)
	if op == ir.Shl { // words now move towards the start, as for the other two
		slices.Reverse(words)
	}
	fill := b.Fill(words[len(words)-1], op == ir.AShr)
	from := func(i int) ir.Value {
		if i < len(words) {
			return words[i]
		}
		return fill
	}
	if by, ok := f.UintValue(amount); amount.IsConst() && ok {
		skip := min(int(by/lower.WordBits), len(words))
		shiftWithinWords(b, op, words[skip:], f.Int(ir.I64, int64(by%lower.WordBits)))
		for i := range words {
			words[i] = from(i + skip)
		}
	} else {
		shiftWithinWords(b, op, words, b.Convert(b.BinaryInt(ir.And, amount, lower.WordBits-1), ir.I64, false))
		for skip := 1; skip < len(words); skip *= 2 {
			moves := b.CompareInt(ir.NE, b.BinaryInt(ir.And, amount, int64(skip*lower.WordBits)), 0)
			for i := range words {
				words[i] = b.Select(moves, from(i+skip), words[i])
			}
		}
	}
	if op == ir.Shl {
		slices.Reverse(words)
	}
	return b.FromWords(f.Type(v), words)
}

// shiftWithinWords shifts each word by less than its width, taking in bits from the next.
func shiftWithinWords(b *lower.Builder, op ir.Op, words []ir.Value, by ir.Value) {
	isZero := func(x ir.Value) bool { return x.IsConst() && b.F.IsZero(x) }
	for i, word := range words {
		switch {
		case i == len(words)-1 || isZero(by):
			words[i] = b.Binary(op, word, by)
		case isZero(words[i+1]):
			words[i] = b.Binary(lower.Pick(op == ir.Shl, ir.Shl, ir.LShr), word, by)
		case op == ir.Shl:
			words[i] = b.Apply(ir.FShl, word, words[i+1], by)
		default:
			words[i] = b.Apply(ir.FShr, words[i+1], word, by)
		}
	}
}

// wideCompare compares word by word. The highest words that differ decide, and only the very
// highest have a sign.
func wideCompare(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	pred, y := f.Inst(v).Pred, f.Arg(v, 1)
	xs, ys := b.Words(f.Arg(v, 0), pred.IsSigned()), b.Words(y, pred.IsSigned())
	if pred.IsEquality() {
		differences := f.Zero(ir.I64)
		for i := range xs {
			differences = b.Or(differences, b.Xor(xs[i], ys[i]))
		}
		return b.CompareInt(pred, differences, 0)
	}
	unsigned := pred
	if pred.IsSigned() {
		unsigned = pred.Outcomes().Predicate(false)
	}
	// Nothing is below a word of zeros or above a word of ones, so such low words decide nothing.
	neutral := f.Int(ir.I64, lower.Pick[int64](unsigned == ir.ULT || unsigned == ir.UGE, 0, -1))
	for len(ys) > 1 && ys[0] == neutral {
		xs, ys = xs[1:], ys[1:]
	}
	var result ir.Value
	for i := range xs {
		own := b.Compare(lower.Pick(i == len(xs)-1, pred, unsigned), xs[i], ys[i])
		if i > 0 {
			own = b.Select(b.Compare(ir.EQ, xs[i], ys[i]), result, own)
		}
		result = own
	}
	return result
}

// wideSwitch makes a switch choose by the number of the case that matches, so its edges stay.
func wideSwitch(b *lower.Builder, v ir.Value) ir.Value {
	f := b.F
	x, matching := f.Arg(v, 0), f.Zero(ir.I32)
	for i := 1; i < len(f.Args(v)); i++ {
		number := f.Int(ir.I32, int64(i))
		matching = b.Select(b.Compare(ir.EQ, x, f.Arg(v, i)), number, matching)
		f.SetArg(v, i, number)
	}
	f.SetArg(v, 0, matching)
	return v
}
