package nvvm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/llptx/llptx/ir"
)

// firstOverload returns the first row for a name, or nil.
func firstOverload(name string) *Intrinsic {
	if row := findRow(name); row >= 0 {
		return &table[row]
	}
	return nil
}

func lookup(t testing.TB, name string) *Intrinsic {
	t.Helper()
	in := firstOverload(Prefix + name)
	if in == nil {
		t.Fatalf("no intrinsic %s", name)
	}
	return in
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{
		"prmt":                               "prmt",
		"shfl.sync.i32":                      "shfl.sync.i32",
		"fabs.ftz.v2bf16":                    "fabs.ftz",
		"ldu.global.i.i32.p1i32":             "ldu.global.i",
		"hmma.m8n32k16.st.c.f32.p3float":     "hmma.m8n32k16.st.c.f32",
		"wmma.m16n16k16.load.a.row.f16.p0i8": "wmma.m16n16k16.load.a.row.f16",
		"internal.addrspace.wrap.p101.p0":    "internal.addrspace.wrap",
	} {
		if got := lookup(t, name).Name; got != Prefix+want {
			t.Errorf("firstOverload(%s) = %s, want %s", name, got, want)
		}
	}
	for _, name := range []string{"", "llvm.fabs.f32", Prefix, Prefix + "i32", Prefix + "prmt.i32", Prefix + "fabs.f", Prefix + "fabs.", Prefix + "zz"} {
		if in := firstOverload(name); in != nil {
			t.Errorf("firstOverload(%q) = %s, want nil", name, in.Name)
		}
	}
}

func (want *operandType) example(c *ir.Context) ir.Type {
	switch {
	case len(want.spaces) > 0:
		return c.PtrType(want.spaces[len(want.spaces)-1])
	case want.lanes > 0:
		return c.VectorType(want.scalar, want.lanes)
	}
	return want.scalar
}

func TestEveryRowIsFoundByItsDeclaration(t *testing.T) {
	c := ir.NewContext()
	for i := range table {
		in := &table[i]
		var results, params []ir.Type
		for _, result := range in.results {
			results = append(results, result.example(c))
		}
		for _, arg := range in.args {
			params = append(params, arg.typ.example(c))
		}
		result := ir.Void
		if len(results) == 1 {
			result = results[0]
		} else if len(results) > 1 {
			result = c.StructType(results...)
		}
		g := c.NewModule().NewFunction(in.Name, result, params...)
		if err := CheckDeclaration(g); err != nil || Of(g) != in {
			t.Errorf("%s of type %s is not found: %v", in.Name, in.signature(c), err)
		}
	}
}

func TestCheckDeclaration(t *testing.T) {
	m := ir.NewContext().NewModule()
	named := m.NamedStructType("pair", false, []ir.Type{ir.I32, ir.I1})
	for g, want := range map[*ir.Global]string{
		m.NewFunction("main", ir.Void):                    "<nil>",
		m.NewFunction(Prefix+"elect.sync", named, ir.I32): "<nil>",
		m.NewFunction(Prefix+"nothing", ir.Void):          "llvm.nvvm.nothing is not an intrinsic that PTX can express",
		m.NewFunction(Prefix+"prmt", ir.I32, ir.I32):      "llvm.nvvm.prmt is declared as i32 (i32), but its type is i32 (i32, i32, i32)",
		m.NewFunction(Prefix+"ex2.approx.f64", ir.Double, ir.Double): "llvm.nvvm.ex2.approx.f64 is declared as double (double), " +
			"but its type is float (float), half (half) or <2 x half> (<2 x half>)",
		m.NewFunction(Prefix+"prefetch.tensormap.p3", ir.Void, m.PtrType(Shared)): "llvm.nvvm.prefetch.tensormap.p3 is declared as " +
			"void (ptr addrspace(3)), but its type is void (ptr addrspace(0|4|101))",
	} {
		if got := fmt.Sprint(CheckDeclaration(g)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestCallsInIR(t *testing.T) {
	m := ir.NewContext().NewModule()
	caller := m.NewFunction("caller", ir.Void, ir.I32)
	wait := m.NewFunction(Prefix+"cp.async.wait.group", ir.Void, ir.I32)
	f := caller.Define()
	b := f.AtEnd(f.NewBlock())
	constant, variable, other := b.Call(wait, m.Int(ir.I32, 2)), b.Call(wait, f.Param(0)), b.Call(caller, f.Param(0))

	if Called(f, other) != nil || Called(f, b.Ret()) != nil {
		t.Error("found an intrinsic where none is called")
	}
	if err := Called(f, constant).CheckImmediates(Call{f, constant}); err != nil {
		t.Error(err)
	}
	const want = "argument 1 of llvm.nvvm.cp.async.wait.group must be a constant integer"
	if got := fmt.Sprint(Called(f, variable).CheckImmediates(Call{f, variable})); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestImmediatesOutOfRange(t *testing.T) {
	for _, test := range []struct {
		name string
		call constants
		want string
	}{
		{"membar", constants{0: 3}, "must be 0, 1, 2 or 4, not 3"},
		{"discard.L2", constants{1: 64}, "must be 128, not 64"},
		{"tensormap.replace.elemtype", constants{1: 16}, "must be from 0 to 15, not 16"},
		{"setmaxnreg.inc.sync.aligned.u32", constants{0: 100}, "must be a multiple of 8 from 24 to 256, not 100"},
	} {
		if got := fmt.Sprint(lookup(t, test.name).CheckImmediates(test.call)); !strings.HasSuffix(got, test.want) {
			t.Errorf("got %s, want ...%s", got, test.want)
		}
	}
}

func TestNeedsFor(t *testing.T) {
	for _, test := range []struct {
		name string
		sm   SM
		call constants
		want string
	}{
		{"redux.sync.add", 75, nil, "sm_80 and PTX 7.0"},
		{"wgmma.fence.sync.aligned", 90, nil, "sm_90a and PTX 8.0"},
		{"ff.to.e4m3x2.rn", 90, nil, "sm_89 and PTX 7.8"},
		{"ff.to.e4m3x2.rn", 89, nil, "sm_89 and PTX 8.1"},
		{"membar", 80, constants{0: 0}, "any target"},
		{"membar", 80, constants{0: 4}, "sm_90 and PTX 7.8"},
		{"cp.async.bulk.tensor.g2s.tile.1d", 90, constants{8: 0}, "sm_90 and PTX 8.0"},
		{"cp.async.bulk.tensor.g2s.tile.1d", 90, constants{8: 2}, "sm_100f, sm_101f, sm_103f or sm_110f and PTX 8.6"},
		{"tcgen05.mma.shared", 100, constants{5: 3}, "sm_100a, sm_101a or sm_110a and PTX 8.6"},
	} {
		if got := lookup(t, test.name).NeedsFor(test.sm, test.call).String(); got != test.want {
			t.Errorf("%s%v needs %s, want %s", test.name, test.call, got, test.want)
		}
	}
}

func TestKinds(t *testing.T) {
	for name, want := range map[string][2]uint32{
		"tid.x": {0, 1023}, "tid.z": {0, 63}, "ntid.y": {1, 1024}, "ctaid.x": {0, 1<<31 - 2},
		"nctaid.z": {1, 65535}, "laneid": {0, 31}, "warpsize": {32, 32}, "smid": {}, "tid.w": {},
	} {
		least, greatest, ok := lookup(t, "read.ptx.sreg."+name).Range()
		if got := [2]uint32{least, greatest}; got != want || ok != (greatest != 0) {
			t.Errorf("%s has the range %v, %v; want %v", name, got, ok, want)
		}
	}
	for name, want := range map[string]ir.AddrSpace{
		"global": Global, "shared": Shared, "const": Const, "local": Local, "shared.cluster": SharedCluster,
	} {
		if in := lookup(t, "isspacep."+name); in.Kind != IsSpace || in.TestedSpace() != want {
			t.Errorf("isspacep.%s has kind %d and tests space %d", name, in.Kind, in.TestedSpace())
		}
	}
}

func TestEffectsAreConsistent(t *testing.T) {
	for i := range table {
		in := &table[i]
		switch effects := in.Effects; {
		case effects.Has(Speculatable) && effects != Speculatable:
			t.Errorf("%s is speculatable, yet has effects", in.Name)
		case len(in.results) == 0 && !effects.Has(WritesArgs|WritesMemory|HiddenState):
			t.Errorf("%s has no result and nothing that keeps it alive", in.Name)
		case strings.Contains(in.ptx, ".sync") && !strings.Contains(in.ptx, "sync_restrict") && !effects.Has(Convergent):
			t.Errorf("%s synchronises, but is not convergent", in.Name)
		case effects.Has(ReadsArgs) && !slices.ContainsFunc(in.args, func(a *Arg) bool { return a.Read }) && !effects.Has(WritesArgs):
			t.Errorf("%s reads through no argument", in.Name)
		}
	}
	copyAsync := lookup(t, "cp.async.cg.shared.global.16")
	if to, from := copyAsync.Arg(0), copyAsync.Arg(1); to.Read || !to.Written || !from.Read || from.Written || !to.Escapes {
		t.Errorf("cp.async copies from %+v to %+v", from, to)
	}
}

func BenchmarkLookup(b *testing.B) {
	for b.Loop() {
		firstOverload("llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4.b16.p3")
	}
}
