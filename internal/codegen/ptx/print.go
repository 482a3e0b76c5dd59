package ptx

import (
	"encoding/binary"
	"strconv"
)

// AppendTo finishes the body, and appends its register declarations and instructions.
func (b *Body) AppendTo(dst []byte) []byte {
	if b.sweep() {
		b.coalescer.run(b)
	}
	dst = b.appendRegisters(dst)
	for label, block := range b.blocks {
		if block.targeted {
			dst = append(b.appendLabel(dst, Label(label)), ":\n"...)
		}
		for i, end := int(block.first), b.blockEnd(Label(label)); i < end; i++ {
			if b.insts[i].traits&isDead == 0 {
				dst = b.appendInst(dst, i)
			}
		}
	}
	return dst
}

// SizeHint returns a number of bytes that [Body.AppendTo] is unlikely to exceed.
func (b *Body) SizeHint() int { return 256 + len(b.Text) + 4*len(b.refs) + 16*len(b.blocks) }

// blockEnd returns the instruction after the last of a block.
func (b *Body) blockEnd(label Label) int {
	if int(label)+1 < len(b.blocks) {
		return int(b.blocks[label+1].first)
	}
	return len(b.insts)
}

// sweep drops the pure instructions whose results are unused, and reports whether any copy is
// left. Results come before their uses, so one walk backwards finds all but those that feed a loop's phi.
func (b *Body) sweep() (copies bool) {
	for i := len(b.insts) - 1; i > 0; i-- {
		in, refs := &b.insts[i], b.refsOf(i)
		live := in.traits&Kept != 0
		for _, r := range refs {
			live = live || r.isDef && (b.regs[r.reg].uses > 0 || b.regs[r.reg].merging)
		}
		if !live {
			in.traits |= isDead
			continue
		}
		copies = copies || in.traits&isCopy != 0
		for _, r := range refs {
			b.regs[r.reg].uses++
		}
	}
	return copies || len(b.ties) > 0
}

// appendRegisters numbers the registers that are left, and declares them.
func (b *Body) appendRegisters(dst []byte) []byte {
	var counts [numClasses]int64
	for r := range b.regs {
		if reg := &b.regs[r]; reg.uses > 0 && reg.leader == Reg(r) {
			counts[reg.class]++
			for n := uint32(counts[reg.class]); n > 0; n /= 10 {
				reg.number, reg.digits = reg.number<<8|uint64('0'+n%10), reg.digits+1
			}
		}
	}
	for c, count := range counts {
		if count > 0 {
			dst = append(append(append(dst, "\t.reg "...), Class(c).Untyped().String()...), ' ')
			dst = append(strconv.AppendInt(append(append(dst, classes[c].prefix...), '<'), count+1, 10), ">;\n"...)
		}
	}
	return dst
}

func (b *Body) appendInst(dst []byte, i int) []byte {
	from := b.insts[i-1].text
	for _, r := range b.refsOf(i) {
		if r.silent {
			continue
		}
		reg := &b.regs[b.regs[r.reg].leader]
		dst = binary.LittleEndian.AppendUint64(append(dst, b.Text[from:r.at]...), reg.number)
		dst, from = dst[:len(dst)-8+int(reg.digits)], r.at
	}
	return append(dst, b.Text[from:b.insts[i].text]...)
}
