package bitcode

import (
	"iter"
	"slices"
	"strings"
)

// blockID says what a block holds.
type blockID uint64

const (
	infoBlock           blockID = 0
	moduleBlock         blockID = 8
	attrListBlock       blockID = 9
	attrGroupBlock      blockID = 10
	constantsBlock      blockID = 11
	functionBlock       blockID = 12
	identificationBlock blockID = 13
	symbolsBlock        blockID = 14
	metadataBlock       blockID = 15
	attachmentsBlock    blockID = 16
	typesBlock          blockID = 17
	bundleTagsBlock     blockID = 21
	attachKindsBlock    blockID = 22
	strtabBlock         blockID = 23
	scopeNamesBlock     blockID = 26

	numBlockIDs = 27
)

// The numbers that start the entries of a block. From firstAbbrev on, they name an abbreviation.
const (
	endBlock = iota
	enterBlock
	defineAbbrev
	plainRecord
	firstAbbrev
)

// encoding is how an abbreviation stores one operand.
type encoding uint8

const (
	literalField encoding = iota
	fixedField
	vbrField
	arrayField
	char6Field
	blobField
)

type field struct {
	encoding encoding
	width    uint8
	literal  uint64
}

// abbrev is the layout of a record: its code, then its operands.
type abbrev []field

// longestAbbrev bounds what a record can expand to without using up input.
const longestAbbrev = 256

const char6 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

// record is one entry of a block.
type record struct {
	code uint64
	ops  []uint64
	blob []byte
}

// op returns operand i, which must exist.
func (r *record) op(i int) uint64 {
	check(i < len(r.ops), "a record has too few operands")
	return r.ops[i]
}

// opt returns operand i, or 0 if the record is from before it was added.
func (r *record) opt(i int) uint64 {
	if i < len(r.ops) {
		return r.ops[i]
	}
	return 0
}

// from returns the operands from i on.
func (r *record) from(i int) []uint64 {
	check(i <= len(r.ops), "a record has too few operands")
	return r.ops[i:]
}

// text returns operands that each hold a byte as a string.
func text(ops []uint64) string {
	var b strings.Builder
	b.Grow(len(ops))
	for _, op := range ops {
		b.WriteByte(byte(op))
	}
	return b.String()
}

// cursor reads the entries of one block.
type cursor struct {
	bits
	idWidth  uint8
	abbrevs  []abbrev
	record          // the latest, which the next one overwrites
	recordAt uint64 // where that starts
}

// next reads up to the next record or inner block, and returns plainRecord, enterBlock or
// endBlock. After enterBlock, call [cursor.subBlock].
func (c *cursor) next() uint64 {
	for {
		check(c.pos < c.end, "a block has no end")
		c.recordAt = c.pos
		switch id := c.fixed(c.idWidth); id {
		case endBlock, enterBlock:
			return id
		case defineAbbrev:
			c.abbrevs = append(c.abbrevs, c.readAbbrev())
		case plainRecord:
			c.readPlain()
			return plainRecord
		default:
			check(id-firstAbbrev < uint64(len(c.abbrevs)), "a record uses an abbreviation that is not defined")
			c.readAbbreviated(c.abbrevs[id-firstAbbrev])
			return plainRecord
		}
	}
}

// records yields the records of the block, and passes over the blocks in it.
func (c *cursor) records() iter.Seq[*record] {
	return func(yield func(*record) bool) {
		for entry := c.next(); entry != endBlock; entry = c.next() {
			if entry == enterBlock {
				c.subBlock()
			} else if !yield(&c.record) {
				return
			}
		}
	}
}

// span is where a block lies in the stream, in bits.
type span struct {
	start, end uint64
	id         blockID
	idWidth    uint8
}

// subBlock steps over an inner block.
func (c *cursor) subBlock() span {
	id, width := blockID(c.vbr(8)), c.vbr(4)
	check(2 <= width && width <= widestField, "a block's header is wrong")
	c.alignToWord()
	words := c.fixed(32)
	c.need(words, 32)
	inner := span{start: c.pos, end: c.pos + words*32, id: id, idWidth: uint8(width)}
	c.pos = inner.end
	return inner
}

// stream is the bits of a file, and what its block-information block gives to each kind of block.
type stream struct {
	data   []byte
	shared [numBlockIDs][]abbrev
	infoAt uint64 // blocks before this get nothing
}

// enter returns a cursor at the start of a block.
func (s *stream) enter(block span) cursor {
	c := cursor{bits: bits{data: s.data, pos: block.start, end: block.end}, idWidth: block.idWidth}
	if block.id < numBlockIDs && block.start > s.infoAt {
		c.abbrevs = slices.Clip(s.shared[block.id])
	}
	return c
}

// reenter moves a cursor to the start of another block, and keeps its memory.
func (s *stream) reenter(c *cursor, block span) *cursor {
	ops := c.ops
	*c = s.enter(block)
	c.ops = ops
	return c
}

// readInfo reads the block-information block, whose abbreviations are for other blocks.
func (s *stream) readInfo(block span) {
	const setBlockCode = 1
	if s.infoAt != 0 {
		unsupported("a second block of block information")
	}
	s.infoAt = block.start
	c := s.enter(block)
	subject := uint64(numBlockIDs)
	for {
		entry := c.next()
		if subject < numBlockIDs {
			s.shared[subject] = append(s.shared[subject], c.abbrevs...)
		}
		c.abbrevs = c.abbrevs[:0]
		switch {
		case entry == endBlock:
			return
		case entry == enterBlock:
			c.subBlock()
		case c.code == setBlockCode:
			subject = c.op(0)
		}
	}
}

func (c *cursor) readAbbrev() abbrev {
	const wrong = "an abbreviation is malformed"
	n := c.vbr(5)
	check(0 < n && n <= longestAbbrev, wrong)
	c.need(n, 4)
	fields := make(abbrev, n)
	for i := range fields {
		f := &fields[i]
		if c.fixed(1) == 1 {
			f.literal = c.vbr(8)
			continue
		}
		switch f.encoding = encoding(c.fixed(3)); f.encoding {
		case fixedField, vbrField:
			width := c.vbr(5)
			check(width <= widestField && (width != 1 || f.encoding == fixedField), wrong)
			f.width = uint8(width)
			if width == 0 {
				f.encoding = literalField
			}
		case char6Field:
			f.width = 6
		default:
			check((f.encoding == arrayField || f.encoding == blobField) && i > 0, wrong)
		}
	}
	return fields
}

func (c *cursor) readPlain() {
	var head [2]uint64 // the code, and the number of operands
	c.vbrs(head[:], usualWidth)
	c.need(head[1], usualWidth)
	c.code, c.ops, c.blob = head[0], slices.Grow(c.ops[:0], int(head[1]))[:head[1]], nil
	c.vbrs(c.ops, usualWidth)
}

func (c *cursor) readAbbreviated(fields abbrev) {
	c.code, c.ops, c.blob = c.scalar(fields[0]), c.ops[:0], nil
	for i, f := range fields[1:] {
		switch f.encoding {
		case arrayField: // checked only here, because Zig defines some that it never uses
			check(i+3 == len(fields), "an array is not at the end of its record")
			c.readArray(fields[len(fields)-1])
			return
		case blobField:
			n := c.vbr(6)
			c.alignToWord()
			c.need(n, 8)
			c.blob = c.data[c.pos/8:][:n]
			c.pos += n * 8
			c.alignToWord()
		default:
			c.ops = append(c.ops, c.scalar(f))
		}
	}
}

func (c *cursor) readArray(elem field) {
	n := c.vbr(6)
	c.need(n, elem.width)
	check(elem.width > 0 || n <= longestAbbrev, "an array is too long")
	start := len(c.ops)
	c.ops = slices.Grow(c.ops, int(n))[:start+int(n)]
	elems := c.ops[start:]
	switch elem.encoding {
	case fixedField:
		for i := range elems {
			elems[i] = c.fixed(elem.width)
		}
	case vbrField:
		c.vbrs(elems, elem.width)
	case char6Field:
		for i := range elems {
			elems[i] = uint64(char6[c.fixed(6)&63])
		}
	default:
		for i := range elems {
			elems[i] = elem.literal
		}
	}
}

func (c *cursor) scalar(f field) uint64 {
	switch f.encoding {
	case fixedField:
		return c.fixed(f.width)
	case vbrField:
		return c.vbr(f.width)
	case char6Field:
		return uint64(char6[c.fixed(6)])
	}
	return f.literal
}

// archive keeps records that are decoded later than they are read.
type archive struct {
	free []uint64
	size int // of the latest array, which doubles since most functions need little
}

// keep returns a copy of rec that the next record does not overwrite.
func (a *archive) keep(rec *record) record {
	const least, most = 16, 512
	n := len(rec.ops)
	if n > len(a.free) {
		a.size = min(max(2*a.size, least), most)
		a.free = make([]uint64, max(n, a.size))
	}
	kept := record{code: rec.code, ops: a.free[:n:n]}
	copy(kept.ops, rec.ops)
	a.free = a.free[n:]
	return kept
}

// pick returns an entry of a table that the file indexes.
func pick[T any](table []T, i uint64, what string) *T {
	if i >= uint64(len(table)) {
		unknown(what, i)
	}
	return &table[i]
}
