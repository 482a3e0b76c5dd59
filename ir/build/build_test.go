package build_test

import (
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/llptx/llptx"
	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/sim"
	"github.com/llptx/llptx/ir/build"
)

// check runs a kernel on one warp at -O0 and -O3, and compares the array that it fills.
func check[T build.Number](t *testing.T, want []T, code func(k *build.Kernel, out build.Array[T])) {
	t.Helper()
	for _, level := range []llptx.Level{llptx.O0, llptx.O3} {
		m := build.NewModule()
		k := m.Kernel("k")
		code(k, build.DistinctBuffer[T](k, "out"))
		ptx := must(llptx.Compile(t.Context(), llptx.Options{Level: level, VerifyEach: true}, llptx.Source{Module: must(m.Finish())}))
		cpu := sim.New(sim.Options{})
		out := must(device.Upload(cpu, make([]T, len(want))))
		must(must(cpu.Load(ptx.Output)).Launch(t.Context(), device.Launch{Block: device.Dim{X: 32}, Shared: 128, Args: []device.Arg{out.Arg()}}))
		if got := must(device.Download[T](cpu, out)); !slices.Equal(got, want) {
			t.Errorf("at %v: got %v, want %v", level, got, want)
		}
	}
}

func storeAll[T build.Number](k *build.Kernel, out build.Array[T], values ...build.Value[T]) {
	for i, v := range values {
		out.Store(k.Int(int32(i)), v)
	}
}

func testArithmetic[T build.Number](t *testing.T, x, y T) {
	t.Helper()
	truth := map[bool]T{true: 1}
	want := []T{x + y, x - y, x * y, x / y, min(x, y), max(x, y), -x, truth[x < y], truth[x >= y], truth[x != y && x <= y], truth[x > y || x == y]}
	check(t, want, func(k *build.Kernel, out build.Array[T]) {
		a, b := build.Const(k, x), build.Const(k, y)
		number := func(c build.Cond) build.Value[T] { return build.Select(c, build.Const[T](k, 1), build.Const[T](k, 0)) }
		storeAll(k, out, a.Add(b), a.Sub(b), a.Mul(b), a.Div(b), a.Min(b), a.Max(b), a.Neg(), number(a.Less(b)),
			number(a.GreaterEqual(b)), number(a.NotEqual(b).And(a.LessEqual(b))), number(a.Greater(b).Or(a.Equal(b))))
	})
}

func TestArithmeticFollowsGo(t *testing.T) {
	testArithmetic[int8](t, -100, 7)
	testArithmetic[int16](t, -30000, 7)
	testArithmetic[int32](t, math.MinInt32+5, 7)
	testArithmetic[int64](t, math.MinInt64+5, 7)
	testArithmetic[uint8](t, 200, 7)
	testArithmetic[uint16](t, 60000, 7)
	testArithmetic[uint32](t, math.MaxUint32-5, 7)
	testArithmetic[uint64](t, math.MaxUint64-5, 7)
	testArithmetic[float32](t, -1.5, 7)
	testArithmetic[float64](t, -1.5, 7)
}

func TestConversionsAndFunctions(t *testing.T) {
	check(t, []int64{-3, 253, 127, 0, 3, -1, 4, 0x7ffffffe, -12, 1, -3, -2}, func(k *build.Kernel, out build.Array[int64]) {
		minus3, wide := build.Const[int8](k, -3), func(x int64) build.Value[int64] { return build.Const(k, x) }
		storeAll(k, out, build.Convert[int64](minus3), build.Convert[int64](build.Convert[uint8](minus3)),
			build.Convert[int64](build.Convert[int8](build.Const[float32](k, 1e9))),
			build.Convert[int64](build.Convert[uint32](build.Const[float64](k, -5))),
			wide(-3).Abs(), wide(-7).Rem(wide(3)), build.Shr(wide(-8), wide(1)).Neg(),
			build.Convert[int64](build.Shr(build.Const[uint32](k, 0xfffffffc), build.Const[uint32](k, 1))),
			build.Shl(wide(-3), wide(2)), build.And(wide(-3), wide(3)), build.Or(wide(-3), wide(1)), build.Xor(wide(-3), wide(3)))
	})
	check(t, []float32{1.5, -3, -2, 2.25, 7, -0.25, 200}, func(k *build.Kernel, out build.Array[float32]) {
		x, c := build.Convert[float32](build.Const(k, -2.25)), func(x float32) build.Value[float32] { return build.Const(k, x) }
		storeAll(k, out, build.Sqrt(x.Abs()), build.Floor(x), build.Ceil(x), x.Neg(), build.FMA(c(2), c(3), c(1)), x.Rem(c(1)),
			build.Convert[float32](build.Const[uint8](k, 200)))
	})
}

func TestControlFlowAndMemory(t *testing.T) {
	check(t, []int32{16, 16 * 31, 496, 30, 5, -30}, func(k *build.Kernel, out build.Array[int32]) {
		lane, shared, local := k.ThreadIndex(build.X), build.DynamicShared[int32](k), build.Local[int32](k, 4)
		sum := build.NewVar(k, lane)
		k.For(k.Int(0), k.Int(5), k.Int(1), func(i build.Value[int32]) {
			sum.Set(sum.Get().Add(build.ShuffleXor(sum.Get(), build.Shl(k.Int(1), i))))
		})
		shared.Store(lane, build.Shuffle(build.ShuffleDown(lane, k.Int(1)), k.Int(4)))
		k.Barrier()
		local.Store(build.And(lane, k.Int(3)), build.DynamicShared[int32](k).Load(k.Int(31).Sub(lane)))
		out.Store(k.Int(4), local.Load(build.And(lane, k.Int(3))))
		out.Store(k.Int(2), sum.Get())
		k.IfElse(lane.Rem(k.Int(2)).Equal(k.Int(0)), func() { out.AtomicAdd(k.Int(0), k.Int(1)) }, func() {
			out.Slice(k.Int(1)).AtomicAdd(k.Int(0), k.Int(31))
			k.Return()
		})
		out.AtomicMax(k.Int(3), lane)
		out.AtomicMin(k.Int(5), lane.Neg())
	})
}

func TestLimitsReachTheKernel(t *testing.T) {
	m := build.NewModule()
	k := m.Kernel("k")
	k.MaxThreads(32, 4)
	k.MinBlocks(2)
	k.MaxRegisters(40)
	k.RequireCluster(2)
	build.Param[uint16](k, "n")
	got := must(llptx.Inspect(t.Context(), llptx.Options{CPU: "sm_90"}, llptx.Source{Module: must(m.Finish())})).Kernels[0]
	if !slices.Equal(got.MaxThreads, []uint32{32, 4}) || got.MinBlocks != 2 || got.MaxRegisters != 40 || got.Cluster[0] != 2 || got.Params[0].Name != "n" {
		t.Errorf("got %+v", got)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	for want, mistake := range map[string]func(*build.Module, *build.Kernel){
		"never set": func(_ *build.Module, k *build.Kernel) {
			k.If(build.Value[int32]{}.Neg().Less(build.Value[int32]{}), nil)
		},
		"was never set":    func(_ *build.Module, k *build.Kernel) { build.Buffer[int8](k, "b").Load(nil) },
		`kernel "other"`:   func(m *build.Module, k *build.Kernel) { k.Int(1).Add(m.Kernel("other").Int(1)) },
		"name already":     func(m *build.Module, _ *build.Kernel) { m.Kernel("k").Barrier() },
		"needs a name":     func(m *build.Module, _ *build.Kernel) { m.Kernel("").Return() },
		"index is a float": func(_ *build.Module, k *build.Kernel) { build.Buffer[int8](k, "b").Load(build.Const(k, 1.0)) },
		"-1 elements":      func(_ *build.Module, k *build.Kernel) { build.Shared[int8](k, -1) },
		"one to three":     func(_ *build.Module, k *build.Kernel) { k.MaxThreads(0) },
		"no axis 3":        func(_ *build.Module, k *build.Kernel) { k.ThreadIndex(3) },
		"needs a body":     func(_ *build.Module, k *build.Kernel) { k.ForEach(k.Int(1), nil) },
		"has ended": func(_ *build.Module, k *build.Kernel) {
			var inner build.Value[int32]
			k.ForEach(k.Int(9), func(i build.Value[int32]) { inner = i })
			inner.Neg()
		},
	} {
		m := build.NewModule()
		mistake(m, m.Kernel("k"))
		if _, err := m.Finish(); err == nil || !regexp.MustCompile(`build_test.go:\d+: .*`+want).MatchString(err.Error()) {
			t.Errorf("want %q with a line of this file, got %v", want, err)
		}
	}
}

func TestFinishInsideABranchIsAnError(t *testing.T) {
	m := build.NewModule()
	k := m.Kernel("k")
	var err error
	k.If(k.Int(1).Less(k.Int(2)), func() { _, err = m.Finish() })
	if err == nil || !regexp.MustCompile(`build_test.go:\d+: .*inside a branch`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}
