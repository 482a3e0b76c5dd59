package execcase

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/llptx/llptx/internal/launch"
	"github.com/llptx/llptx/internal/npy"
)

func TestCompare(t *testing.T) {
	buffer := func(x float64) []launch.Arg {
		data := binary.LittleEndian.AppendUint64(nil, math.Float64bits(x))
		return []launch.Arg{{Array: npy.Array{Type: npy.Type{Kind: npy.Float, Size: 8}, Data: data}}}
	}
	for _, test := range []struct {
		want, got, rtol float64
		matches         bool
	}{
		{0, math.Copysign(0, -1), 0, false},
		{math.NaN(), math.Copysign(math.NaN(), -1), 0, true},
		{1, math.NaN(), 1, false},
		{math.Inf(1), 1, 1, false},
		{100, 100.5, 0.01, true},
		{100, 102, 0.01, false},
	} {
		c := Case{Rtol: test.rtol}
		if err := c.Compare(buffer(test.want), buffer(test.got)); (err == nil) != test.matches {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
