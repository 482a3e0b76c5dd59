package nvvm

import "github.com/llptx/llptx/ir"

// The address spaces of NVVM IR.
const (
	Generic       ir.AddrSpace = 0
	Global        ir.AddrSpace = 1
	Shared        ir.AddrSpace = 3
	Const         ir.AddrSpace = 4
	Local         ir.AddrSpace = 5
	Tensor        ir.AddrSpace = 6 // reached only through the tcgen05 instructions
	SharedCluster ir.AddrSpace = 7
	Param         ir.AddrSpace = 101
)

// StateSpace returns the modifier that names space in a PTX instruction, such
// as ".shared". It is empty for a space that has none, as Generic and Tensor do.
func StateSpace(space ir.AddrSpace) string {
	switch space {
	case Global:
		return ".global"
	case Shared:
		return ".shared"
	case Const:
		return ".const"
	case Local:
		return ".local"
	case SharedCluster:
		return ".shared::cluster"
	case Param:
		return ".param"
	}
	return ""
}

// Within reports whether an address in one specific space lies in another, as isspacep would
// say of it. It returns false for ok if that depends on the address.
func Within(space, tested ir.AddrSpace) (inside, ok bool) {
	switch {
	case space == tested || space == Shared && tested == SharedCluster:
		return true, true
	case space == SharedCluster && tested == Shared, space == Param && tested == Global:
		return false, false
	}
	return false, true
}
