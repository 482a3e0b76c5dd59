package startup

import (
	"runtime"
	"runtime/metrics"
	"testing"
)

func read(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestOnlyTheFirstCollectionWaits(t *testing.T) {
	const percent = "/gc/gogc:percent"
	before := read(percent)
	prepared = false
	PrepareHeap(smallHeap)
	if goal := read("/gc/heap/goal:bytes"); goal < heapFloor {
		t.Errorf("the first collection is due at %d bytes, want %d", goal, heapFloor)
	}
	for cycles := 0; read(percent) != before; cycles++ {
		if cycles == 1000 {
			t.Fatalf("the collector's setting stays %d, want %d", read(percent), before)
		}
		runtime.GC()
	}
}
