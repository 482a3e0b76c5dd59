package bitcode

import (
	"math"

	"github.com/llptx/llptx/ir"
)

// body is a function's block, not yet decoded.
type body struct {
	reader *reader
	block  span
}

// BodySize estimates how many bytes the body would have as text.
func (b *body) BodySize(*ir.Global) int { return int(b.block.end-b.block.start) * 3 / 4 }

// ReadBody implements [ir.BodySource].
func (b *body) ReadBody(f *ir.Func) (ok bool) {
	r := b.reader
	defer func() { r.report(recover(), f.Owner.Pos, f.Owner.Name()) }()
	d, _ := r.decoders.Get().(*decoder)
	if d == nil {
		d = &decoder{mdReader: mdReader{reader: r, isBody: true}}
		d.values = &d.table
	}
	d.decode(f, b.block)
	r.decoders.Put(d)
	if r.isLazy {
		r.finishGlobals()
	}
	return true
}

// decoder decodes one body at a time, and keeps its memory for the next.
type decoder struct {
	mdReader
	operands // of the record at hand
	f        *ir.Func
	table    valueTable

	numBlocks uint64
	block     ir.Block   // where instructions go; the file's block n is n+1
	insts     []ir.Value // by number, with NoValue for a call that became a debug record
	loc       ir.MD      // the latest debug location

	args         []ir.Value
	targets      []ir.Block
	isEarly      bool       // the instruction at hand has an operand that is not defined yet
	early        []ir.Value // the instructions that have such operands
	bundles      []ir.Bundle
	bundled      []ir.Value
	records      []placedRecord
	attached     ir.Attachments
	outer, inner cursor // the function's block, and one in it
}

// firstEarly, plus a value's ID, stands for that value until it is defined.
const firstEarly ir.Value = 1 << 29

func (d *decoder) decode(f *ir.Func, at span) {
	d.f, d.table = f, valueTable{d.reader, d.reader.values, d.table.own[:0]}
	d.numBlocks, d.block, d.loc = 0, ir.NoBlock, ir.NoMD
	d.own, d.insts, d.early, d.records = d.own[:0], d.insts[:0], d.early[:0], d.records[:0]
	for i := range f.NumParams() {
		d.table.own = append(d.table.own, f.Param(i))
	}
	block := d.reenter(&d.outer, at)
	for entry := block.next(); entry != endBlock; entry = block.next() {
		if entry == enterBlock {
			d.readInnerBlock(block.subBlock())
			continue
		}
		d.rest, d.args, d.targets = block.ops, d.args[:0], d.targets[:0]
		if block.code == declareBlocks {
			d.declareBlocks(&block.bits)
		} else {
			d.readRecord(block.code)
		}
	}
	check(d.numBlocks > 0 && uint64(d.block) == d.numBlocks+1 && len(d.bundles) == 0, "a function is cut short")
	d.resolveEarly()
	d.placeRecords()
	d.f = nil
}

func (d *decoder) declareBlocks(in *bits) {
	check(d.numBlocks == 0, "a function declares its blocks twice")
	d.numBlocks = d.next()
	in.need(d.numBlocks, 2)
	const bitsPerInst, mostReserved = 64, 1 << 16
	insts := int(min((in.end-in.pos)/bitsPerInst, mostReserved)) + 4
	d.f.Reserve(insts, 2*insts, int(d.numBlocks))
	for range d.numBlocks {
		d.f.NewBlock()
	}
	d.block = d.f.Entry()
}

func (d *decoder) readInnerBlock(inner span) {
	block := d.reenter(&d.inner, inner)
	switch inner.id {
	case constantsBlock:
		d.readConstants(block, &d.table)
	case metadataBlock:
		d.read(block)
	case attachmentsBlock:
		d.readAttachments(block)
	case symbolsBlock:
		if d.keepNames {
			d.readLocalNames(block)
		}
	}
}

func (d *decoder) readAttachments(block *cursor) {
	for rec := range block.records() {
		if g := d.f.Owner; len(rec.ops)%2 == 0 {
			g.Attached = d.appendAttachments(g.Attached, rec.ops)
		} else if v := *pick(d.insts, rec.op(0), "instruction"); v != ir.NoValue {
			d.attached = d.appendAttachments(d.attached[:0], rec.from(1))
			d.f.SetAttached(v, d.attached)
		}
	}
}

func (d *decoder) readLocalNames(block *cursor) {
	for rec := range block.records() {
		if rec.code == symbolBlock {
			d.f.SetBlockName(d.blockAt(rec.op(0)), text(rec.from(1)))
		} else if v := d.table.at(rec.op(0)); rec.code == symbolValue && v.IsLocal() {
			d.f.SetName(v, text(rec.from(1)))
		}
	}
}

func (d *decoder) blockAt(number uint64) ir.Block {
	if number >= d.numBlocks {
		unknown("block", number)
	}
	return ir.Block(number + 1)
}

// absolute turns an operand that counts back from the next value into an ID.
func (d *decoder) absolute(distance uint64) uint64 {
	return (d.table.len() - distance) & math.MaxUint32
}

// valueAt returns the value of an ID, or a stand-in if it comes later in the function.
func (d *decoder) valueAt(id uint64) ir.Value {
	if v := d.table.at(id); v != ir.NoValue {
		return v
	}
	if id >= uint64(firstEarly) {
		unknown("value", id)
	}
	d.isEarly = true
	return firstEarly + ir.Value(id)
}

// value reads an operand whose type follows from the rest of the record.
func (d *decoder) value() ir.Value { return d.valueAt(d.absolute(d.next())) }

// typed reads an operand, which is followed by its type if it comes later in the function.
func (d *decoder) typed() (ir.Value, ir.Type) {
	v := d.value()
	if isStandIn(v) {
		return v, d.nextType()
	}
	return v, d.f.Type(v)
}

// anyValue is [decoder.typed] for an operand whose type is not needed.
func (d *decoder) anyValue() ir.Value {
	v, _ := d.typed()
	return v
}

func (d *decoder) nextType() ir.Type { return d.typeAt(d.next()) }

func isStandIn(v ir.Value) bool { return v >= firstEarly && !v.IsConst() }

func (d *decoder) defined(v ir.Value) ir.Value {
	if !isStandIn(v) {
		return v
	}
	id := uint64(v - firstEarly)
	if v = d.table.at(id); v == ir.NoValue {
		unknown("value", id)
	}
	return v
}

// emit adds an instruction that has no targets.
func (d *decoder) emit(in ir.Inst, args ...ir.Value) ir.Value {
	in.Pos = d.f.Owner.Pos
	return d.place(d.f.New(in, args...), &in)
}

// emitBranching adds an instruction whose operands and targets have been gathered.
func (d *decoder) emitBranching(in ir.Inst) {
	in.Pos = d.f.Owner.Pos
	d.place(d.f.NewBranching(in, d.args, d.targets), &in)
}

// append puts v at the end of the block at hand.
func (d *decoder) append(v ir.Value) {
	check(d.block != ir.NoBlock && uint64(d.block) <= d.numBlocks, "an instruction is outside any block")
	d.f.Append(d.block, v)
}

func (d *decoder) place(v ir.Value, in *ir.Inst) ir.Value {
	d.append(v)
	d.insts = append(d.insts, v)
	if d.isEarly {
		d.early, d.isEarly = append(d.early, v), false
	}
	if in.Op.IsTerminator() {
		d.block++
	} else if in.Type != ir.Void {
		d.table.own = append(d.table.own, v)
	}
	return v
}

// resolveEarly fills in the operands that were used before they were defined.
func (d *decoder) resolveEarly() {
	f, isTyped := d.f, true
	for _, v := range d.early {
		for i, arg := range f.Args(v) {
			f.SetArg(v, i, d.defined(arg))
		}
		isTyped = isTyped && f.Type(v) != ir.NoType
	}
	if isTyped {
		return
	}
	// Before LLVM 13, atomicrmw did not state the type of such an operand, which is also
	// the type of its result and of what is computed from that.
	for v := range f.Insts() {
		if args := f.Args(v); f.Type(v) == ir.NoType {
			f.Edit(v).Type = f.Type(args[min(1, len(args)-1)])
			if in := f.Edit(v); in.Op == ir.AtomicRMW && in.Align == ir.NoAlign {
				in.Align = ir.AlignTo(f.StoreSize(in.Type))
			}
		}
	}
}
