package ptx

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/llptx/llptx/ir"
)

// word is up to seven bytes of text, the first lowest, and their count in the highest byte. It is
// appended with one store.
type word uint64

func wordOf(text []byte) word {
	bytes := [8]byte{7: byte(len(text))}
	copy(bytes[:], text)
	return word(binary.LittleEndian.Uint64(bytes[:]))
}

func (w word) len() int { return int(w >> 56) }

func (w word) appendTo(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(w))[:len(dst)+w.len()]
}

// shortRun is the length up to which text is copied in one piece, and what is too much cut off again.
const shortRun = 16

// Finish drops and merges what it can, after which the body may only be printed. It returns a
// number of bytes that [Body.AppendTo] needs at most.
func (b *Body) Finish() (size int) {
	if copies := b.sweep(); copies > 0 {
		b.coalescer.run(b, copies)
	}
	b.counts = [numClasses]int32{}
	for r := range b.regs {
		if reg := &b.regs[r]; reg.used && reg.leader == Reg(r) {
			b.counts[reg.class]++
			reg.number = b.counts[reg.class]
		}
	}
	most := int(slices.Max(b.counts[:]))
	for b.numerals = slices.Grow(b.numerals, max(most+1-len(b.numerals), 0)); len(b.numerals) <= most; {
		b.numerals = append(b.numerals, wordOf(strconv.AppendInt(make([]byte, 0, 8), int64(len(b.numerals)), 10)))
	}
	longestName := len("%rd") + b.numerals[most].len()
	for i := 1; i < len(b.insts); i++ {
		if in, before := &b.insts[i], &b.insts[i-1]; in.traits&isDead == 0 {
			size += int(in.text-before.text) + longestName*int(in.refs-before.refs)
		}
	}
	return size + shortRun + 32*int(numClasses) + (16+len(b.suffix))*len(b.blocks)
}

// Mark is a place in the printed text from which instructions have another debug location.
type Mark struct {
	At  uint32
	Loc ir.MD
}

// NameOf returns the name of a register of a finished body.
func (b *Body) NameOf(o Operand) string {
	return classes[o.Class].prefix + strconv.Itoa(int(b.regs[b.regs[o.Reg].leader].number))
}

// AppendTo appends the register declarations and instructions of a finished body.
func (b *Body) AppendTo(dst []byte) []byte {
	var prefixes [numClasses]word
	b.Text = slices.Grow(b.Text, shortRun)
	for c, count := range b.counts {
		prefixes[c] = wordOf([]byte(classes[c].prefix))
		if count > 0 {
			dst = append(append(append(dst, "\t.reg "...), Class(c).Untyped().String()...), ' ')
			dst = append(strconv.AppendInt(append(append(dst, classes[c].prefix...), '<'), int64(count+1), 10), ">;\n"...)
		}
	}
	b.Marks = append(b.Marks[:0], Mark{At: uint32(len(dst))})
	for label, block := range b.blocks {
		if block.targeted {
			dst = append(b.appendLabel(dst, Label(label)), ":\n"...)
		}
		for i, end := int(block.first), b.blockEnd(Label(label)); i < end; i++ {
			in := &b.insts[i]
			if in.traits&isDead != 0 {
				continue
			}
			if in.loc != ir.NoMD && in.loc != b.Marks[len(b.Marks)-1].Loc {
				b.Marks = append(b.Marks, Mark{uint32(len(dst)), in.loc})
			}
			dst = b.appendInst(dst, i, &prefixes)
		}
	}
	return dst
}

// blockEnd returns the instruction after the last of a block.
func (b *Body) blockEnd(label Label) int {
	if int(label)+1 < len(b.blocks) {
		return int(b.blocks[label+1].first)
	}
	return len(b.insts)
}

// sweep drops the pure instructions whose results are unused, and counts the copies and ties that are
// left. Results come before their uses, so one walk backwards finds all but those that feed a loop's phi.
func (b *Body) sweep() (copies int) {
	for i := len(b.insts) - 1; i > 0; i-- {
		in, refs := &b.insts[i], b.refsOf(i)
		live := in.traits&Kept != 0
		for j := 0; j < len(refs) && !live; j++ {
			live = refs[j].isDef && (b.regs[refs[j].reg].used || b.regs[refs[j].reg].merging)
		}
		if !live {
			in.traits |= isDead
			continue
		}
		if in.traits&isCopy != 0 {
			copies++
		}
		for _, r := range refs {
			b.regs[r.reg].used = true
		}
	}
	return copies + len(b.ties)
}

func (b *Body) appendInst(dst []byte, i int, prefixes *[numClasses]word) []byte {
	from := b.insts[i-1].text
	for _, r := range b.refsOf(i) {
		if !r.silent {
			dst = prefixes[r.class].appendTo(appendRun(dst, b.Text[from:r.at]))
			dst, from = b.numerals[b.regs[b.regs[r.reg].leader].number].appendTo(dst), r.at
		}
	}
	return appendRun(dst, b.Text[from:b.insts[i].text])
}

// appendRun appends text that has room for a short run. A call to copy a few bytes costs more than they do.
func appendRun(dst, text []byte) []byte {
	if n := len(dst); len(text) <= shortRun && cap(dst)-n >= shortRun {
		*(*[shortRun]byte)(dst[n : n+shortRun]) = [shortRun]byte(text[:shortRun])
		return dst[:n+len(text)]
	}
	return append(dst, text...)
}
