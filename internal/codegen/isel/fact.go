package isel

import (
	"math/bits"

	"github.com/llptx/llptx/internal/codegen/abi"
	"github.com/llptx/llptx/internal/codegen/ptx"
	"github.com/llptx/llptx/internal/scratch"
	"github.com/llptx/llptx/ir"
)

// origin is the kind of instruction that made a register. The comments name fields of [fact].
type origin uint8

const (
	unknownOrigin origin = iota
	fromPiece            // its low bits, as many as size, are those of a from bit at on
	fromPair             // its halves are a and b
	fromExtension        // its low half is a
	fromOffset           // it is the register a, or else the symbol name, plus the literal b
	fromCast             // it is the generic form of the address a in space
	fromProduct          // it is a times b as typ, perhaps negated, and may be fused with a sum
	fromRounding         // it is the float a rounded to typ
	fromRoot             // it is an approximate square root of a
)

// fact is what is known of a register. The operands that it names are defined before it.
type fact struct {
	a, b   ptx.Operand
	origin origin
	typ    ptx.Type

	at, size uint8
	// The value is an extension of so many low bits, with zeros or with their sign. 0 is unknown.
	unsignedBits, signedBits uint8
	// promised widths rest on a flag of the IR, and so do not hold of poison.
	promised bool
	negated  bool
	// inParam says that the address is that of a device function's parameter that is only read,
	// and so may be used in the parameter space whatever space it has been cast to.
	inParam bool

	name  nameID
	space ir.AddrSpace
	// label is the block of a product, and uses the number of its users.
	label ptx.Label
	uses  uint32
}

// nameID is a symbol that the function mentions, or 0.
type nameID uint32

type facts struct {
	factOf []uint32 // by register: an index into known
	known  []fact   // the first says nothing
	names  []abi.Name
	// boundOnly has the index of each fact that gives only a width, unsigned or signed, since many registers share those.
	boundOnly [2][64]uint32
}

func (fs *facts) reset() {
	fs.factOf, fs.known, fs.names = fs.factOf[:0], append(fs.known[:0], fact{}), append(fs.names[:0], abi.Name{})
	clear(fs.boundOnly[:])
}

// fact returns what is known of an operand, to read.
func (fs *facts) fact(o ptx.Operand) *fact {
	if int(o.Reg) < len(fs.factOf) {
		return &fs.known[fs.factOf[o.Reg]]
	}
	return &fs.known[0]
}

// note records the fact of a register that has just been made, and returns the register.
func (fs *facts) note(o ptx.Operand, f fact) ptx.Operand {
	if int(o.Reg) >= len(fs.factOf) {
		fs.factOf = scratch.Extended(fs.factOf, int(o.Reg)+64)
	}
	fs.factOf[o.Reg], fs.known = uint32(len(fs.known)), append(fs.known, f)
	return o
}

func (fs *facts) addName(name abi.Name) nameID {
	fs.names = append(fs.names, name)
	return nameID(len(fs.names) - 1)
}

// within returns f with the knowledge that the value is an extension of n bits.
func (f fact) within(n int, signed bool) fact {
	if signed {
		f.signedBits = uint8(n)
	} else {
		f.unsignedBits = uint8(max(n, 1))
	}
	return f
}

// bounded notes that a register that has just been made is an extension of n bits.
func (fs *facts) bounded(o ptx.Operand, n int, signed bool) ptx.Operand {
	if n >= min(o.Class.Bits(), 64) {
		return o
	}
	shared := &fs.boundOnly[btoi(signed)][n]
	fs.note(o, fact{}.within(n, signed))
	if *shared != 0 {
		fs.known = fs.known[:len(fs.known)-1]
	} else {
		*shared = fs.factOf[o.Reg]
	}
	fs.factOf[o.Reg] = *shared
	return o
}

// width returns the fewest low bits that o is known to be an extension of.
func (fs *facts) width(o ptx.Operand, signed bool) int {
	switch {
	case o.IsImm() && signed:
		return bits.Len64(uint64(o.Imm^o.Imm>>63)) + 1
	case o.IsImm():
		return bits.Len64(o.Uint())
	}
	f, n := fs.fact(o), o.Class.Bits()
	switch {
	case f.unsignedBits != 0 && !signed:
		return int(f.unsignedBits)
	case f.unsignedBits != 0:
		n = min(n, int(f.unsignedBits)+1)
	}
	if signed && f.signedBits != 0 {
		n = min(n, int(f.signedBits))
	}
	return n
}

// provenWidth is the width of o that holds even of poison, from which others may be derived.
func (fs *facts) provenWidth(o ptx.Operand, signed bool) int {
	if fs.fact(o).promised {
		return 32 + btoi(signed)
	}
	return fs.width(o, signed)
}
