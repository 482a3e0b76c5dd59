package bitcode

import (
	"fmt"
	"math"
	"strings"

	"github.com/llptx/llptx/ir"
)

// attrNames gives the keyword of each attribute's number.
var attrNames = [...]string{
	1: "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest", "noalias",
	10: "nobuiltin", "nocapture", "noduplicate", "noimplicitfloat", "noinline", "nonlazybind", "noredzone", "noreturn",
	"nounwind", "optsize",
	20: "readnone", "readonly", "returned", "returns_twice", "signext", "alignstack", "ssp", "sspreq", "sspstrong", "sret",
	30: "sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin", "cold", "optnone",
	"inalloca", "nonnull",
	40: "jumptable", "dereferenceable", "dereferenceable_or_null", "convergent", "safestack", "argmemonly", "swiftself",
	"swifterror", "norecurse", "inaccessiblememonly",
	50: "inaccessiblemem_or_argmemonly", "allocsize", "writeonly", "speculatable", "strictfp", "sanitize_hwaddress",
	"nocf_check", "optforfuzzing", "shadowcallstack", "speculative_load_hardening",
	60: "immarg", "willreturn", "nofree", "nosync", "sanitize_memtag", "preallocated", "nomerge", "null_pointer_is_valid",
	"noundef", "byref",
	70: "mustprogress", "nocallback", "hot", "noprofile", "vscale_range", "swiftasync", "nosanitize_coverage",
	"elementtype", "disable_sanitizer_instrumentation", "nosanitize_bounds",
	80: "allocalign", "allocptr", "allockind", "presplitcoroutine", "fn_ret_thunk_extern", "skipprofile", "memory",
	"nofpclass", "optdebug", "writable",
	90: "coro_only_destroy_when_complete", "dead_on_unwind", "range", "sanitize_numerical_stability", "initializes",
	"hybrid_patchable", "sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext",
	100: "nodivergencesource", "sanitize_type", "captures", "dead_on_return", "sanitize_alloc_token",
	"nocreateundeforpoison",
}

// attrOf returns the attribute of a number, without its argument.
func attrOf(number uint64) ir.Attr {
	name := *pick(attrNames[1:], number-1, "attribute")
	if name == "nocapture" {
		return ir.Attr{Kind: ir.AttrCaptures, Int: uint64(ir.CapturesNone)}
	}
	for kind := range ir.AttrKeyword {
		if kind.String() == name {
			return ir.Attr{Kind: kind}
		}
	}
	return ir.Attr{Kind: ir.AttrKeyword, Key: name}
}

// setNumber gives an attribute its numeric argument.
func setNumber(a *ir.Attr, n uint64) {
	high, low := n>>32, n&math.MaxUint32
	switch {
	case a.Kind == ir.AttrMemory:
		a.Int = uint64(memoryEffects(n))
	case a.Kind != ir.AttrKeyword:
		a.Int = n
	case a.Key == "allocsize" && low == math.MaxUint32:
		a.Text = fmt.Sprintf("(%d)", high)
	case a.Key == "allocsize", a.Key == "vscale_range":
		a.Text = fmt.Sprintf("(%d,%d)", high, low)
	case a.Key == "uwtable" && n == 1:
		a.Text = "(sync)"
	case a.Key == "allockind":
		a.Text = `("` + spellMask(n, allocKinds[:], ",") + `")`
	case a.Key == "nofpclass":
		a.Text = "(" + spellMask(n, floatClasses[:], " ") + ")"
	}
}

func memoryEffects(n uint64) ir.MemoryEffects {
	const versionShift = 56
	effects := ir.MemoryEffects(n) & ir.Everywhere(ir.ReadsWrites)
	if n>>versionShift > 0 {
		return effects
	}
	// Before LLVM 21, errno was a part of other memory, whose place it took.
	return effects.With(ir.OtherMemory, effects.On(ir.ErrnoMemory))
}

type maskName struct {
	mask uint64
	name string
}

var allocKinds = [...]maskName{{1, "alloc"}, {2, "realloc"}, {4, "free"}, {8, "uninitialized"}, {16, "zeroed"}, {32, "aligned"}}

var floatClasses = [...]maskName{
	{0x3ff, "all"}, {0x3, "nan"}, {0x1, "snan"}, {0x2, "qnan"}, {0x204, "inf"}, {0x4, "ninf"}, {0x200, "pinf"},
	{0x60, "zero"}, {0x20, "nzero"}, {0x40, "pzero"}, {0x90, "sub"}, {0x10, "nsub"}, {0x80, "psub"},
	{0x108, "norm"}, {0x8, "nnorm"}, {0x100, "pnorm"},
}

// spellMask names the bits of n by the first names that cover them.
func spellMask(n uint64, names []maskName, separator string) string {
	var words []string
	for _, row := range names {
		if n&row.mask == row.mask {
			words, n = append(words, row.name), n&^row.mask
		}
	}
	return strings.Join(words, separator)
}
