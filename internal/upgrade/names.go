package upgrade

import (
	"strings"

	"github.com/llptx/llptx/ir"
)

// renames lists the intrinsics that changed nothing but their names. Each row gives what
// follows "llvm.", and matches whatever suffixes come after it. The first match counts.
var renames = [...]struct{ old, now string }{
	{"experimental.vector.reduce.v2", "vector.reduce"},
	{"experimental.vector.reduce.fadd", "experimental.vector.reduce.fadd"}, // before v2, these could ignore their first argument
	{"experimental.vector.reduce.fmul", "experimental.vector.reduce.fmul"},
	{"experimental.vector", "vector"},
	{"experimental.stepvector", "stepvector"},
	{"flt.rounds", "get.rounding"},
	{"invariant.group.barrier", "launder.invariant.group"},
	{"amdgcn.ldexp", "ldexp"},
	{"nvvm.max.s", "smax"}, {"nvvm.max.i", "smax"}, {"nvvm.max.ll", "smax"},
	{"nvvm.min.s", "smin"}, {"nvvm.min.i", "smin"}, {"nvvm.min.ll", "smin"},
	{"nvvm.max.us", "umax"}, {"nvvm.max.ui", "umax"}, {"nvvm.max.ull", "umax"},
	{"nvvm.min.us", "umin"}, {"nvvm.min.ui", "umin"}, {"nvvm.min.ull", "umin"},
}

const intrinsicPrefix = "llvm."

// modernName returns the name that an intrinsic of this name and type has today.
func modernName(c *ir.Context, name string, signature ir.Type) string {
	if inFamily(name, "llvm.nvvm.reflect") {
		return "llvm.nvvm.reflect" // no longer overloaded
	}
	now := name
	for _, row := range renames {
		if rest := name[len(intrinsicPrefix):]; inFamily(rest, row.old) {
			now = intrinsicPrefix + row.now + rest[len(row.old):]
			break
		}
	}
	id := ir.LookupIntrinsic(now)
	switch full, fits := c.IntrinsicName(id, signature); {
	case !fits || id == ir.OtherIntrinsic && now != name:
		return name
	case full != "":
		return full
	}
	return withOpaquePointers(now)
}

// overload returns a name with a suffix for each of some types.
func overload(c *ir.Context, name string, types ...ir.Type) string {
	full := []byte(name)
	for _, t := range types {
		full = c.AppendMangled(append(full, '.'), t)
	}
	return string(full)
}

// inFamily reports whether name is family, with or without suffixes.
func inFamily(name, family string) bool {
	rest, ok := strings.CutPrefix(name, family)
	return ok && (rest == "" || rest[0] == '.')
}

// withOpaquePointers drops the pointee from each suffix of a name: p1i8 becomes p1, and
// v4p0f32 becomes v4p0. It serves the intrinsics whose overloads package ir does not know.
func withOpaquePointers(name string) string {
	var kept []byte // nil until a suffix changes
	at := 0
	for part := range strings.SplitSeq(name, ".") {
		switch n := pointerLen(part); {
		case n > 0 && n < len(part) && kept == nil:
			kept = []byte(name[:at+n])
		case n > 0 && kept != nil:
			kept = append(append(kept, '.'), part[:n]...)
		case kept != nil && len(part) > 1 && startsWithDigit(strings.TrimPrefix(part, "b")[1:]): // not a piece of a pointee's name
			kept = append(append(kept, '.'), part...)
		}
		at += len(part) + 1
	}
	if kept == nil {
		return name
	}
	return string(kept)
}

// pointerLen returns the length of the mangled pointer, or vector of them, that s starts with, or 0.
func pointerLen(s string) int {
	rest := s
	if after, ok := strings.CutPrefix(rest, "v"); ok {
		rest = strings.TrimLeft(after, digits)
	}
	after, ok := strings.CutPrefix(rest, "p")
	if !ok || !startsWithDigit(after) {
		return 0
	}
	return len(s) - len(strings.TrimLeft(after, digits))
}

const digits = "0123456789"

func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }
