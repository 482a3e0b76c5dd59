package ptx

import (
	"slices"
	"strconv"

	"github.com/llptx/llptx/ir"
)

// Draft is text that mentions registers.
type Draft struct {
	// Text may be appended to freely.
	Text []byte
	refs []ref
}

// ref is a hole in the text, where a register's name goes.
type ref struct {
	at    uint32
	reg   Reg
	class Class
	isDef bool
	// silent refs print nothing.
	silent bool
}

// Put appends plain text.
func (d *Draft) Put(pieces ...string) {
	text := d.Text
	for _, piece := range pieces {
		if piece != "" {
			text = append(text, piece...)
		}
	}
	d.Text = text
}

// PutInt appends a number.
func (d *Draft) PutInt(n int64) { d.Text = strconv.AppendInt(d.Text, n, 10) }

// Use appends an operand that an instruction of type t reads.
func (d *Draft) Use(o Operand, t Type) {
	if o.IsImm() {
		d.Text = appendLiteral(d.Text, o, t)
	} else {
		d.mention(o, false)
	}
}

// Uses appends the last operands of an instruction of type t, each after a comma, and its semicolon.
func (d *Draft) Uses(t Type, args ...Operand) {
	for _, arg := range args {
		d.Text = append(d.Text, ',', ' ')
		d.Use(arg, t)
	}
	d.Text = append(d.Text, ';')
}

// Def appends a register that the instruction writes.
func (d *Draft) Def(o Operand) { d.mention(o, true) }

func (d *Draft) mention(o Operand, isDef bool) {
	d.refs = append(d.refs, ref{uint32(len(d.Text)), o.Reg, o.Class, isDef, false})
}

// Traits says how an instruction may be treated.
type Traits uint8

// The traits.
const (
	// Pure instructions are dropped if their results are unused.
	Pure Traits = 0
	// Kept instructions have effects.
	Kept Traits = 1
	// Compound instructions may write a result before they have read all their operands.
	Compound Traits = 2

	isCopy Traits = 4
	isDead Traits = 8
)

// inst marks the end of an instruction's text and holes. They start where the last one's end.
type inst struct {
	text, refs uint32
	loc        ir.MD
	traits     Traits
}

type register struct {
	class Class
	// merging registers receive a phi's values: they are written at the end of each predecessor
	// of a block and read once at its start. All other registers are written once.
	merging bool
	used    bool
	leader  Reg // the register that it was merged into, or itself
	// number is that in its name. Until then it is one more than its index among the coalescer's webs, or 0.
	number int32
}

// Label is a basic block, counted from 0 in order of layout.
type Label int32

type block struct {
	first    uint32 // instruction
	preds    uint32 // the end of its run of Body.preds
	targeted bool
}

// Body is the instructions of one function. It must be [Body.Reset] before use. An instruction is
// written through the embedded Draft and closed by [Body.End], or made whole by the other methods.
type Body struct {
	Draft
	// Loc is the debug location of the instructions that are added.
	Loc ir.MD
	// Marks is set by [Body.AppendTo].
	Marks []Mark

	insts  []inst // the first is empty
	regs   []register
	blocks []block
	preds  []Label
	ties   [][2]Reg
	suffix string
	counts [numClasses]int32 // of the registers that are printed
	// numerals has the text of each number that a register has had so far.
	numerals []word

	coalescer coalescer
}

// MaxRegs is the most registers that a body may have, since a name has at most seven digits.
const MaxRegs = 9_999_999

// NumRegs returns the number of registers so far.
func (b *Body) NumRegs() int { return len(b.regs) - 1 }

// NumInsts returns the number of instructions so far.
func (b *Body) NumInsts() int { return len(b.insts) - 1 }

// Reset empties the body and keeps its memory. Labels will end in suffix.
func (b *Body) Reset(suffix string) {
	b.Text, b.refs, b.suffix, b.Loc = b.Text[:0], b.refs[:0], suffix, ir.NoMD
	b.insts, b.regs = append(b.insts[:0], inst{}), append(b.regs[:0], register{})
	b.blocks, b.preds, b.ties = b.blocks[:0], b.preds[:0], b.ties[:0]
}

// Reserve makes room for about so many instructions and operands, since growing costs more than selecting.
func (b *Body) Reserve(insts, operands int) {
	b.insts, b.regs = slices.Grow(b.insts, insts), slices.Grow(b.regs, insts)
	b.refs, b.Text = slices.Grow(b.refs, insts+operands), slices.Grow(b.Text, 16*insts+3*operands)
}

// NewReg returns a register that is written once, before any instruction that reads it.
func (b *Body) NewReg(c Class) Operand {
	r := Reg(len(b.regs))
	b.regs = append(b.regs, register{class: c, leader: r})
	return Operand{Reg: r, Class: c}
}

// NewMergingReg returns a register for the incoming values of a phi. Each predecessor may
// [Body.Copy] to it before it branches, and the phi's block copies from it.
func (b *Body) NewMergingReg(c Class) Operand {
	o := b.NewReg(c)
	b.regs[o.Reg].merging = true
	return o
}

// Begin starts the block of a label, which is one more than the last.
func (b *Body) Begin(label Label, preds []Label) {
	b.preds = append(b.preds, preds...)
	block := b.block(label)
	block.first, block.preds = uint32(len(b.insts)), uint32(len(b.preds))
}

func (b *Body) block(label Label) *block {
	for len(b.blocks) <= int(label) {
		b.blocks = append(b.blocks, block{})
	}
	return &b.blocks[label]
}

// PutLabel appends the name of a block.
func (b *Body) PutLabel(label Label) {
	b.block(label).targeted = true
	b.Text = b.appendLabel(b.Text, label)
}

func (b *Body) appendLabel(dst []byte, label Label) []byte {
	return append(strconv.AppendInt(append(dst, "$L__BB"...), int64(label), 10), b.suffix...)
}

// End closes the instruction whose text has been put, and ends its line.
func (b *Body) End(traits Traits) {
	b.Text = append(b.Text, '\n')
	b.insts = append(b.insts, inst{uint32(len(b.Text)), uint32(len(b.refs)), b.Loc, traits})
}

// Adopt adds an instruction that was drafted apart from the body, and empties the draft.
func (b *Body) Adopt(d *Draft, traits Traits) {
	b.Put("\t")
	for _, r := range d.refs {
		r.at += uint32(len(b.Text))
		b.refs = append(b.refs, r)
	}
	b.Text = append(b.Text, d.Text...)
	b.End(traits)
	d.Text, d.refs = d.Text[:0], d.refs[:0]
}

// Statement adds an instruction that mentions no register.
func (b *Body) Statement(pieces ...string) {
	b.Put("\t")
	b.Put(pieces...)
	b.End(Kept)
}

// Op adds "name.t result, args", whose result has the type t.
func (b *Body) Op(name string, t Type, args ...Operand) Operand {
	b.prepare(t, args)
	b.Text = append(append(b.Text, '\t'), name...)
	return b.finish(t.Class(), t, args)
}

// Opcode is an instruction's name and modifiers, less its last type. Any piece may be empty.
type Opcode [4]string

// Compute adds "opcode.t result, args".
func (b *Body) Compute(result Class, opcode Opcode, t Type, args ...Operand) Operand {
	b.prepare(t, args)
	b.Text = append(b.Text, '\t')
	b.Put(opcode[:]...)
	return b.finish(result, t, args)
}

// prepare moves to registers the literals that PTX cannot spell.
func (b *Body) prepare(t Type, args []Operand) {
	for i := range args {
		if args[i].IsImm() && (t >= F16 || args[i].Class == Pred) {
			args[i] = b.InReg(args[i])
		}
	}
}

func (b *Body) finish(class Class, t Type, args []Operand) Operand {
	result := b.NewReg(class)
	b.Text = append(append(b.Text, types[t].name...), ' ')
	b.Def(result)
	b.Uses(t, args...)
	b.End(Pure)
	return result
}

// InReg returns a register that holds o.
func (b *Body) InReg(o Operand) Operand {
	if !o.IsImm() {
		return o
	}
	return b.Clone(o)
}

// Clone returns a new register that holds o.
func (b *Body) Clone(o Operand) Operand {
	r := b.NewReg(o.Class)
	b.Copy(r, o)
	return r
}

// Join returns the register that has two halves.
func (b *Body) Join(low, high Operand) Operand {
	low, high = b.InReg(low), b.InReg(high)
	whole := b.NewReg(low.Class + 1)
	b.Put("\tmov", whole.Class.Untyped().String(), " ")
	b.Def(whole)
	b.Put(", {")
	b.mention(low, false)
	b.Put(", ")
	b.mention(high, false)
	b.Put("};")
	b.End(Pure)
	return whole
}

// Split returns the low and the high half of a register.
func (b *Body) Split(whole Operand) [2]Operand {
	halves := [2]Operand{b.NewReg(whole.Class - 1), b.NewReg(whole.Class - 1)}
	b.Put("\tmov", whole.Class.Untyped().String(), " {")
	b.Def(halves[0])
	b.Put(", ")
	b.Def(halves[1])
	b.Put("}")
	b.Uses(B64, whole)
	b.End(Pure)
	return halves
}

// Copy adds a move, which goes away if its two registers can be one.
func (b *Body) Copy(to, from Operand) {
	b.putMove(to, from)
	if from.IsImm() {
		b.End(Pure)
	} else {
		b.End(isCopy)
	}
}

// Assign adds a move that always stays. Its register may be assigned again, and is never read.
func (b *Body) Assign(to, from Operand) {
	b.putMove(to, from)
	b.End(Kept)
}

func (b *Body) putMove(to, from Operand) {
	b.Text = append(append(append(b.Text, "\tmov"...), to.Class.Untyped().String()...), ' ')
	b.Def(to)
	b.Uses(to.Class.Untyped(), from)
}

// Hold, at the start of a block, stands for a copy to a merging register that has its value already.
func (b *Body) Hold(merging Operand) {
	b.Mention(merging, true)
	b.insts = append(b.insts, inst{text: uint32(len(b.Text)), refs: uint32(len(b.refs)), traits: Compound})
}

// Tie gives two registers one name. The next instruction that mentions them must be the last
// to read in, and must write out.
func (b *Body) Tie(in, out Operand) { b.ties = append(b.ties, [2]Reg{in.Reg, out.Reg}) }

// Mention makes the drafted instruction read or write a register without naming it.
func (d *Draft) Mention(o Operand, isDef bool) {
	d.refs = append(d.refs, ref{uint32(len(d.Text)), o.Reg, o.Class, isDef, true})
}

func (b *Body) refsOf(i int) []ref { return b.refs[b.insts[i-1].refs:b.insts[i].refs] }
