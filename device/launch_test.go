package device

import (
	"fmt"
	"strings"
	"testing"
)

func TestResolveRefuses(t *testing.T) {
	for _, test := range []struct {
		kernel Kernel
		launch Launch
		want   string
	}{
		{Kernel{}, Launch{Args: []Arg{{1}}}, "has 0 parameters, but the launch gives 1"},
		{Kernel{Params: []Param{{Type: "u32", Size: 4}}}, Launch{Args: []Arg{Value(int64(1))}}, "takes 4 bytes, but its argument has 8"},
		{Kernel{}, Launch{Grid: Dim{Y: 65536}}, "grid 1,65536,1 exceeds"},
		{Kernel{}, Launch{Block: Dim{X: 64, Y: 17}}, "block 64,17,1 exceeds"},
		{Kernel{}, Launch{Shared: -1}, "negative"},
		{Kernel{RequiredBlock: Dim{X: 8, Y: 2}}, Launch{Block: Dim{X: 16}}, ".reqntid requires 8,2,1"},
		{Kernel{NeedsCluster: true}, Launch{}, ".explicitcluster"},
		{Kernel{RequiredCluster: Dim{X: 2}}, Launch{Grid: Dim{X: 3}}, "not a multiple of cluster 2,1,1"},
		{Kernel{RequiredCluster: Dim{X: 2}}, Launch{Grid: Dim{X: 4}, Cluster: Dim{X: 4}}, ".reqnctapercluster requires 2,1,1"},
		{Kernel{}, Launch{Grid: Dim{X: 32}, Cluster: Dim{X: 32}}, "limit of 16 blocks"},
		{Kernel{MaxClusterSize: 2}, Launch{Grid: Dim{X: 4}, Cluster: Dim{X: 4}}, ".maxclusterrank allows 2"},
	} {
		if _, err := test.kernel.Resolve(test.launch); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
