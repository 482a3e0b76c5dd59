package ir

import "slices"

// Cloner copies instructions from one function to another, or within one. The zero value
// is ready for [Cloner.Reset], and reusing it reuses its memory. It only reads the source.
type Cloner struct {
	// Locate, if set, translates each debug location.
	Locate func(MD) MD

	dst, src     *Func
	values       []Value
	blocks       []Block
	mappedValues []Value
	mappedBlocks []Block
	pending      []pendingArg
	withRecords  [][2]Value
}

// pendingArg is an operand whose definition had not been copied when its user was.
type pendingArg struct {
	user, original Value
	index          int
}

// Reset forgets all mappings, in time proportional to their number, and starts a new copy.
func (c *Cloner) Reset(dst, src *Func) {
	for _, v := range c.mappedValues {
		c.values[v] = NoValue
	}
	for _, b := range c.mappedBlocks {
		c.blocks[b] = NoBlock
	}
	c.dst, c.src = dst, src
	c.mappedValues, c.mappedBlocks = slices.Grow(c.mappedValues[:0], src.NumValues()), slices.Grow(c.mappedBlocks[:0], src.NumBlocks())
	c.pending, c.withRecords = c.pending[:0], c.withRecords[:0]
	c.values = append(c.values, make([]Value, max(src.NumValues()-len(c.values), 0))...)
	c.blocks = append(c.blocks, make([]Block, max(src.NumBlocks()-len(c.blocks), 0))...)
}

// Map makes copies use to in place of a local value of the source.
func (c *Cloner) Map(from, to Value) {
	c.values[from] = to
	c.mappedValues = append(c.mappedValues, from)
}

// MapBlock makes copies name to in place of a block of the source. Map a block before
// copying what names it.
func (c *Cloner) MapBlock(from, to Block) {
	c.blocks[from] = to
	c.mappedBlocks = append(c.mappedBlocks, from)
}

// Value returns what stands for v in the copy. An unmapped local value stands for itself
// within one function, and is NoValue between two.
func (c *Cloner) Value(v Value) Value {
	if uint(v) < uint(len(c.values)) && (c.values[v] != NoValue || c.dst != c.src) {
		return c.values[v]
	}
	return v
}

// Block is [Cloner.Value] for blocks.
func (c *Cloner) Block(b Block) Block {
	if int(b) < len(c.blocks) && (c.blocks[b] != NoBlock || c.dst != c.src) {
		return c.blocks[b]
	}
	return b
}

// Clone copies v, maps it to the copy, and returns the copy, which is in no block yet.
func (c *Cloner) Clone(v Value) Value {
	src, dst := c.src, c.dst
	original, args := &src.insts[v], src.Args(v)
	clone, operands := dst.add(&original.Inst, len(args))
	for i, arg := range args {
		if uint(arg) < uint(len(c.values)) && c.values[arg] == NoValue {
			c.pending = append(c.pending, pendingArg{clone, arg, i})
		}
		operands[i] = c.Value(arg)
	}
	if c.Locate != nil {
		dst.insts[clone].Loc = c.Locate(original.Loc)
	}
	if dst.tracking {
		dst.linkArgs(clone)
	}
	if original.Op == Phi || original.Op.IsTerminator() {
		c.cloneTargets(v, clone)
	}
	if dst == src {
		dst.insts[clone].attached = original.attached
	} else if original.attached != 0 {
		dst.SetAttached(clone, src.Attached(v))
	}
	if bundles := src.Bundles(v); bundles != nil {
		dst.SetBundles(clone, bundles)
	}
	if src.records != nil && src.records[v] != nil {
		c.withRecords = append(c.withRecords, [2]Value{v, clone})
	}
	c.Map(v, clone)
	return clone
}

func (c *Cloner) cloneTargets(v, clone Value) {
	dst := c.dst
	dst.insts[clone].targets = uint32(len(dst.targets))
	for _, b := range c.src.Targets(v) {
		dst.targets = append(dst.targets, c.Block(b))
	}
	if dst.tracking {
		dst.linkTargets(clone)
	}
}

// CloneBlock appends copies of the instructions of a block to the block that it is mapped to.
func (c *Cloner) CloneBlock(b Block) {
	for v := c.src.First(b); v != NoValue; v = c.src.Next(v) {
		c.dst.Append(c.blocks[b], c.Clone(v))
	}
}

// CloneBlocks appends a copy of every block of another function, whose parameters have been
// mapped, and calls [Cloner.Finish].
func (c *Cloner) CloneBlocks() {
	for b := range c.src.Blocks() {
		c.MapBlock(b, c.dst.NewBlock())
	}
	for b := range c.src.Blocks() {
		c.CloneBlock(b)
	}
	c.Finish()
}

// Finish fills in the operands that were copied before their definitions, and the debug
// records. Call it before editing the copies' operands.
func (c *Cloner) Finish() {
	for _, p := range c.pending {
		if to := c.values[p.original]; to != NoValue && c.dst.Op(p.user) != Removed {
			c.dst.SetArg(p.user, p.index, to)
		}
	}
	for _, pair := range c.withRecords {
		records := slices.Clone(c.src.records[pair[0]])
		for i := range records {
			r := &records[i]
			r.Loc, r.Address, r.Values = c.locate(r.Loc), c.recordValue(r.Address), slices.Clone(r.Values)
			for j, v := range r.Values {
				r.Values[j] = c.recordValue(v)
			}
		}
		c.dst.SetRecords(pair[1], records)
	}
	c.pending, c.withRecords = c.pending[:0], c.withRecords[:0]
}

func (c *Cloner) locate(loc MD) MD {
	if c.Locate == nil {
		return loc
	}
	return c.Locate(loc)
}

func (c *Cloner) recordValue(v Value) Value {
	v = c.src.RecordValue(v)
	if to := c.Value(v); to != NoValue || v == NoValue {
		return to
	}
	return c.dst.Poison(c.src.Type(v))
}

// CloneBody defines the function g as a copy of src, with its values and blocks numbered
// densely in layout order. It must have at least the parameters of src. If g is the owner
// of src, the copy replaces it, which sheds the memory of what has been removed.
func (c *Cloner) CloneBody(g *Global, src *Func) *Func {
	insts, operands, blocks := 0, 0, 0
	for b := range src.Blocks() {
		blocks++
		for v := range src.InstsIn(b) {
			insts, operands = insts+1, operands+len(src.Args(v))
		}
	}
	dst := g.Define()
	dst.Reserve(insts+insts/4, operands+operands/4, blocks)
	c.Reset(dst, src)
	for i := range src.NumParams() {
		c.Map(src.Param(i), dst.Param(i))
	}
	c.CloneBlocks()
	for v, name := range src.valueNames {
		if name != "" && c.values[v] != NoValue {
			dst.SetName(c.values[v], name)
		}
	}
	for b, name := range src.blockNames {
		if name != "" && c.blocks[b] != NoBlock {
			dst.SetBlockName(c.blocks[b], name)
		}
	}
	return dst
}
