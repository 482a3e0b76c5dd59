package scratch

import (
	"math"
	"math/rand/v2"
	"testing"
)

// A place left over from before a Clear or a Delete must never bring a key back.
func TestMapAndSetAgreeWithBuiltInMap(t *testing.T) {
	const keys = 40
	var m Map[uint32, int]
	var set Set[uint32]
	want, random := map[uint32]int{}, rand.New(rand.NewPCG(1, 2))
	for step := 1; step <= 2000; step++ {
		switch key, choice := random.Uint32N(keys), random.IntN(50); {
		case choice == 0:
			m.Clear()
			set.Clear()
			clear(want)
		case choice < 15:
			m.Delete(key)
			set.Delete(key)
			delete(want, key)
		default:
			if *m.At(key) != want[key] || set.Add(key) != (want[key] == 0) {
				t.Fatalf("step %d: adding %d finds the wrong content", step, key)
			}
			m.Set(key, step)
			want[key] = step
		}
		for key := range uint32(keys) {
			if value, has := want[key]; m.Get(key) != value || m.Has(key) != has || set.Has(key) != has {
				t.Fatalf("step %d: key %d has %d, want %d", step, key, m.Get(key), value)
			}
		}
	}
	if m.Has(math.MaxUint32) || set.Has(math.MaxUint32) {
		t.Error("a key beyond the table is present")
	}
}
