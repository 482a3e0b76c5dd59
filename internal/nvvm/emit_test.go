package nvvm

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/llptx/llptx/ir"
)

// constants maps the arguments that are constant to their values.
type constants map[int]uint64

func (c constants) Constant(arg int) (uint64, bool) {
	value, ok := c[arg]
	return value, ok
}

// testCall names results d0, d1... and arguments a0, a1..., and gives every pointer 32 bits in shared memory.
type testCall struct{ constants }

func (testCall) AppendResult(b []byte, i int) []byte {
	return strconv.AppendInt(append(b, 'd'), int64(i), 10)
}

func (c testCall) AppendValue(b []byte, arg int) []byte {
	if value, ok := c.constants[arg]; ok {
		return strconv.AppendUint(b, value, 10)
	}
	return c.AppendRegister(b, arg, 0)
}

func (testCall) AppendRegister(b []byte, arg, elem int) []byte {
	b = strconv.AppendInt(append(b, 'a'), int64(arg), 10)
	if elem > 0 {
		b = strconv.AppendInt(append(b, '.'), int64(elem), 10)
	}
	return b
}

func (c testCall) AppendAddress(b []byte, arg int) []byte {
	return append(c.AppendRegister(append(b, '['), arg, 0), ']')
}

func (testCall) Pointer(int) (ir.AddrSpace, int) { return Shared, 32 }

func TestAppendPTX(t *testing.T) {
	for _, test := range []struct {
		name string
		call constants
		want string
	}{
		{"read.ptx.sreg.ctaid.y", nil, "mov.u32 d0, %ctaid.y;"},
		{"read.ptx.sreg.clock64", nil, "mov.u64 d0, %clock64;"},
		{"read.ptx.sreg.cluster.nctaid.z", nil, "mov.u32 d0, %cluster_nctaid.z;"},
		{"mulhi.ull", nil, "mul.hi.u64 d0, a0, a1;"},
		{"sad.us", nil, "sad.u16 d0, a0, a1, a2;"},
		{"prmt.rc8", nil, "prmt.b32.rc8 d0, a0, 0, a1;"},
		{"fshl.clamp", nil, "shf.l.clamp.b32 d0, a1, a0, a2;"},
		{"flo.s", constants{1: 1}, "bfind.shiftamt.s32 d0, a0;"},
		{"idp2a.s.u", constants{2: 1}, "dp2a.hi.s32.u32 d0, a0, a1, a3;"},
		{"zext.wrap", nil, "szext.wrap.u32 d0, a0, a1;"},
		{"add.rz.ftz.sat.f", nil, "add.rz.ftz.sat.f32 d0, a0, a1;"},
		{"div.rm.d", nil, "div.rm.f64 d0, a0, a1;"},
		{"fma.rn.relu.bf16x2", nil, "fma.rn.relu.bf16x2 d0, a0, a1, a2;"},
		{"fmin.ftz.nan.xorsign.abs.f16", nil, "min.ftz.NaN.xorsign.abs.f16 d0, a0, a1;"},
		{"floor.ftz.f", nil, "cvt.rmi.ftz.f32.f32 d0, a0;"},
		{"saturate.d", nil, "cvt.sat.f64.f64 d0, a0;"},
		{"f2ull.rp.ftz", nil, "cvt.rpi.ftz.u64.f32 d0, a0;"},
		{"ui2d.rn", nil, "cvt.rn.f64.u32 d0, a0;"},
		{"d2i.hi", nil, "{ .reg .b32 %low; mov.b64 {%low, d0}, a0; }"},
		{"lohi.i2d", nil, "mov.b64 d0, {a0, a1};"},
		{"ff2bf16x2.rz.relu", nil, "cvt.rz.relu.bf16x2.f32 d0, a0, a1;"},
		{"ff.to.e2m1x2.rn.satfinite", nil, "{ .reg .b8 %pair; cvt.rn.satfinite.e2m1x2.f32 %pair, a0, a1; cvt.u16.u8 d0, %pair; }"},
		{"f32x4.to.e4m3x4.rs.satfinite", nil, "cvt.rs.satfinite.e4m3x4.f32 d0, {a0, a0.1, a0.2, a0.3}, a1;"},
		{"shfl.sync.bfly.f32p", nil, "shfl.sync.bfly.b32 d0|d1, a1, a2, a3, a0;"},
		{"shfl.up.i32", nil, "shfl.up.b32 d0, a0, a1, a2;"},
		{"vote.ballot.sync", nil, "vote.sync.ballot.b32 d0, a1, a0;"},
		{"match.all.sync.i64", nil, "match.all.sync.b64 d0|d1, a1, a0;"},
		{"redux.sync.umin", nil, "redux.sync.min.u32 d0, a0, a1;"},
		{"elect.sync", nil, "elect.sync d0|d1, a0;"},
		{"barrier.cta.sync.aligned.all", nil, "bar.sync a0;"},
		{"barrier.cta.red.popc.count", nil, "barrier.red.popc.u32 d0, a0, a1, a2;"},
		{"cluster.barrier", constants{0: 16}, "barrier.cluster.arrive.relaxed;"},
		{"membar", constants{0: 4}, "fence.sc.cluster;"},
		{"fence.proxy.tensormap_generic.acquire.gpu", constants{1: 128}, "fence.proxy.tensormap::generic.acquire.gpu [a0], 128;"},
		{"mbarrier.arrive.drop.noComplete.shared", nil, "mbarrier.arrive_drop.noComplete.shared.b64 d0, [a0], a1;"},
		{
			"mbarrier.try.wait.parity.tl.relaxed.scope.cluster.space.cta", nil,
			"mbarrier.try_wait.parity.relaxed.cluster.shared.b64 d0, [a0], a1, a2;",
		},
		{"isspacep.shared.cluster", nil, "isspacep.shared::cluster d0, a0;"},
		{"prefetch.global.L2.evict.last", nil, "prefetch.global.L2::evict_last [a0];"},
		{"st.bulk", constants{2: 0}, "st.bulk [a0], a1, 0;"},
		{"cp.async.ca.shared.global.8.s", nil, "cp.async.ca.shared.global [a0], [a1], 8, a2;"},
		{
			"cp.async.bulk.global.to.shared.cluster", constants{6: 1, 7: 1},
			"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint [a0], [a2], a3, [a1], a4, a5;",
		},
		{
			"cp.async.bulk.shared.cta.to.global.bytemask", constants{4: 1},
			"cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint.cp_mask [a0], [a1], a2, a3, a5;",
		},
		{
			"cp.async.bulk.tensor.g2s.im2col.4d", constants{11: 1, 12: 1, 13: 2},
			"cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint.cta_group::2 [a0], [a2, {a3, a4, a5, a6}], [a1], {a7, a8}, a9, a10;",
		},
		{
			"cp.async.bulk.tensor.prefetch.tile.gather4.2d", constants{7: 1},
			"cp.async.bulk.prefetch.tensor.2d.L2.global.tile::gather4.L2::cache_hint [a0, {a1, a2, a3, a4, a5}], a6;",
		},
		{
			"cp.async.bulk.tensor.reduce.xor.im2col.3d", constants{6: 1},
			"cp.reduce.async.bulk.tensor.3d.global.shared::cta.xor.im2col_no_offs.bulk_group.L2::cache_hint [a1, {a2, a3, a4}], [a0], a5;",
		},
		{"tensormap.replace.global.stride", constants{1: 4}, "tensormap.replace.tile.global_stride.b1024.b64 [a0], 4, a2;"},
		{
			"tex.unified.2d.array.grad.v4s32.f32", nil,
			"tex.grad.a2d.v4.s32.f32 {d0, d1, d2, d3}, [a0, {a1, a2, a3, a3}], {a4, a5}, {a6, a7};",
		},
		{"tex.cube.level.v4f32.f32", nil, "tex.level.cube.v4.f32.f32 {d0, d1, d2, d3}, [a0, a1, {a2, a3, a4, a4}], a5;"},
		{"tld4.unified.b.2d.v4u32.f32", nil, "tld4.b.2d.v4.u32.f32 {d0, d1, d2, d3}, [a0, {a1, a2}];"},
		{"suld.3d.v2i8.clamp", nil, "suld.b.3d.v2.b8.clamp {d0, d1}, [a0, {a1, a2, a3, a3}];"},
		{"sust.b.2d.array.v4i32.zero", nil, "sust.b.a2d.v4.b32.zero [a0, {a1, a2, a3, a3}], {a4, a5, a6, a7};"},
		{"txq.num.samples", nil, "txq.num_samples.b32 d0, [a0];"},
		{
			"wmma.m8n8k4.mma.col.row.rz.f64", nil,
			"wmma.mma.sync.aligned.col.row.m8n8k4.rz.f64.f64.f64.f64 {d0, d1}, {a0}, {a1}, {a2, a3};",
		},
		{
			"wmma.m8n8k128.mma.xor.popc.row.col.b1", nil,
			"wmma.mma.xor.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32 {d0, d1}, {a0}, {a1}, {a2, a3};",
		},
		{
			"mma.m16n8k16.row.col.f32.f32", nil,
			"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {d0, d1, d2, d3}, {a0, a1, a2, a3}, {a4, a5}, {a6, a7, a8, a9};",
		},
		{
			"mma.m8n8k32.row.col.satfinite.u4.s4", nil,
			"mma.sync.aligned.m8n8k32.row.col.satfinite.s32.u4.s4.s32 {d0, d1}, {a0}, {a1}, {a2, a3};",
		},
		{
			"mma.sp.ordered.metadata.m16n8k16.row.col.bf16", constants{9: 3},
			"mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {d0, d1, d2, d3}, {a0, a1}, {a2, a3}, {a4, a5, a6, a7}, a8, 3;",
		},
		{
			"mma.block.scale.m16n8k64.row.col.mxf4nvf4.scale.4x.f32.e2m1.e2m1.f32.ue4m3", nil,
			"mma.sync.aligned.m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3 {d0, d1, d2, d3}, {a0, a1, a2, a3}, {a4, a5}, {a6, a7, a8, a9}, a10, {a11, a12}, a13, {a14, a15};",
		},
		{"wgmma.wait_group.sync.aligned", constants{0: 1}, "wgmma.wait_group.sync.aligned 1;"},
		{"tcgen05.alloc.shared.cg2", nil, "tcgen05.alloc.cta_group::2.sync.aligned.shared::cta.b32 [a0], a1;"},
		{
			"tcgen05.cp.64x128b_warpx2_02_13.b6x16_p32.cg1", nil,
			"tcgen05.cp.cta_group::1.64x128b.warpx2::02_13.b8x16.b6x16_p32 [a0], a1;",
		},
		{"tcgen05.ld.16x32bx2.x2", constants{1: 1, 2: 1}, "tcgen05.ld.sync.aligned.16x32bx2.x2.pack::16b.b32 {d0, d1}, [a0], 1;"},
		{
			"tcgen05.st.16x256b.x1", constants{2: 1},
			"tcgen05.st.sync.aligned.16x256b.x1.unpack::16b.b32 [a0], {a1, a1.1, a1.2, a1.3};",
		},
		{
			"tcgen05.mma.sp.tensor.scale_d.disable_output_lane.cg1.ashift", constants{6: 15, 8: 1, 9: 1},
			"tcgen05.mma.sp.cta_group::1.kind::tf32.collector::a::lastuse.ashift [a0], [a1], a2, [a5], a3, {a7, a7.1, a7.2, a7.3}, a4, 15;",
		},
		{
			"tcgen05.mma.shared.mxf4.block_scale", constants{7: 2, 8: 3},
			"tcgen05.mma.cta_group::2.kind::mxf4.block_scale.collector::a::use [a0], a1, a2, a3, [a5], [a6], a4;",
		},
		{
			"tcgen05.mma.ws.tensor.zero_col_mask", constants{6: 3, 7: 3, 8: 3},
			"tcgen05.mma.ws.cta_group::1.kind::i8.collector::b3::use [a0], [a1], a2, a3, a4, a5;",
		},
		{
			"clusterlaunchcontrol.query_cancel.is_canceled", nil,
			"{ .reg .b128 %answer; mov.b128 %answer, {a0, a0.1}; clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 d0, %answer; }",
		},
		{"setmaxnreg.dec.sync.aligned.u32", constants{0: 256}, "setmaxnreg.dec.sync.aligned.u32 256;"},
		{"exit", nil, "exit;"},

		// The state space and the width of a pointer follow the operand.
		{"mapa.shared.cluster", nil, "mapa.shared::cluster.u32 d0, a0, a1;"},
		{"atomic.cas.gen.i.sys", nil, "atom.sys.shared.cas.b32 d0, [a0], a1, a2;"},
		{"ldmatrix.sync.aligned.m8n8.x2.trans.b16", nil, "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {d0, d1}, [a0];"},
		{"wmma.m8n8k32.store.d.col.stride.s32", nil, "wmma.store.d.sync.aligned.col.m8n8k32.shared.s32 [a0], {a1, a2}, a3;"},
		{"hmma.m32n8k16.ld.c.f16", constants{2: 1}, "wmma.load.c.sync.aligned.col.m32n8k16.shared.f16 {d0, d1, d2, d3}, [a0], a1;"},

		// A flag that is off takes its operand with it.
		{"cp.async.bulk.prefetch.L2", constants{3: 0}, "cp.async.bulk.prefetch.L2.global [a0], a1;"},

		// A constant is a literal only where ptxas accepts it.
		{"barrier.cta.sync.aligned.count", constants{0: 15, 1: 64}, "bar.sync 15, 64;"},
		{"barrier.cta.sync.aligned.count", constants{0: 16, 1: 33}, "bar.sync a0, a1;"},
		{"e4m3x2.to.f16x2.rn", constants{0: 1}, "cvt.rn.f16x2.e4m3x2 d0, a0;"},

		// libNVVM's forms take their mode as an argument.
		{"shfl.sync.i32", constants{1: 2, 4: 31}, "shfl.sync.down.b32 d0|d1, a2, a3, 31, a0;"},
		{"vote.sync", constants{1: 3}, "vote.sync.ballot.b32 d0, a2, a0;"},
		{"vote.sync", nil, "{ .reg .pred %is_mode;" +
			" setp.eq.u32 %is_mode, a1, 0; @%is_mode vote.sync.all.pred d1, a2, a0;" +
			" setp.eq.u32 %is_mode, a1, 1; @%is_mode vote.sync.any.pred d1, a2, a0;" +
			" setp.eq.u32 %is_mode, a1, 2; @%is_mode vote.sync.uni.pred d1, a2, a0;" +
			" setp.eq.u32 %is_mode, a1, 3; @%is_mode vote.sync.ballot.b32 d0, a2, a0; }"},
	} {
		if got := string(lookup(t, test.name).AppendPTX(nil, &Config{}, testCall{test.call})); got != test.want {
			t.Errorf("%s%v\ngot  %s\nwant %s", test.name, test.call, got, test.want)
		}
	}
}

func TestSqrtFollowsOptions(t *testing.T) {
	for config, want := range map[Config]string{
		{}:                        "sqrt.rn.f32 d0, a0;",
		{FTZ: true}:               "sqrt.rn.ftz.f32 d0, a0;",
		{Sqrt: Approx, FTZ: true}: "sqrt.approx.ftz.f32 d0, a0;",
	} {
		if got := string(lookup(t, "sqrt.f").AppendPTX(nil, &config, testCall{})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// With its last immediates, which turn every flag on, a call must use each operand and write each result.
func TestEveryRowUsesItsOperands(t *testing.T) {
	operand := regexp.MustCompile(`\b[ad]\d+\b`)
	for i := range table {
		in := &table[i]
		if !in.HasPTX() {
			continue
		}
		call := testCall{constants{}}
		unused := map[string]bool{}
		for k := range in.results {
			unused["d"+strconv.Itoa(k)] = true
		}
		for k, arg := range in.args {
			switch {
			case !arg.Immediate:
				unused["a"+strconv.Itoa(k)] = true
			case len(arg.values) > 0:
				call.constants[k] = arg.values[len(arg.values)-1]
			default:
				call.constants[k] = 1
			}
		}
		if strings.HasPrefix(in.Name, Prefix+"ldu.") {
			delete(unused, "a1") // the alignment
		}
		ptx := string(in.AppendPTX(nil, &Config{}, call))
		for _, name := range operand.FindAllString(ptx, -1) {
			delete(unused, name)
		}
		if len(unused) > 0 || strings.ContainsAny(ptx, "$#()\n") || !strings.HasSuffix(strings.TrimSuffix(ptx, " }"), ";") {
			t.Errorf("%s becomes %q, without %v", in.Name, ptx, unused)
		}
	}
}

func emitLoop(t testing.TB) func() {
	in, config, buffer := lookup(t, "cp.async.bulk.tensor.g2s.tile.2d"), &Config{}, make([]byte, 0, 256)
	var call Operands = testCall{constants{7: 1, 8: 1, 9: 0}}
	return func() { in.AppendPTX(buffer, config, call) }
}

func TestAppendPTXDoesNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(10, emitLoop(t)); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkAppendPTX(b *testing.B) {
	emit := emitLoop(b)
	for b.Loop() {
		emit()
	}
}
