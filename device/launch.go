package device

import (
	"errors"
	"fmt"
	"strings"
)

// Dim is the extent of a grid, a cluster or a block. A zero component means 1,
// so Dim{X: 256} is a row of 256.
type Dim struct{ X, Y, Z uint32 }

// Filled returns d with each zero component replaced by 1.
func (d Dim) Filled() Dim { return Dim{max(d.X, 1), max(d.Y, 1), max(d.Z, 1)} }

// Count returns the product of the components.
func (d Dim) Count() uint64 {
	d = d.Filled()
	return uint64(d.X) * uint64(d.Y) * uint64(d.Z)
}

// String returns "X,Y,Z".
func (d Dim) String() string { return fmt.Sprintf("%d,%d,%d", d.X, d.Y, d.Z) }

func (d Dim) within(limit Dim) bool { return d.X <= limit.X && d.Y <= limit.Y && d.Z <= limit.Z }

// A Launch says which kernel to run, in what shape and with what arguments.
type Launch struct {
	Kernel  string
	Grid    Dim // in blocks
	Block   Dim // in threads
	Cluster Dim // in blocks; zero means the kernel's own, or no clusters
	Shared  int // bytes of dynamic shared memory for each block
	Args    []Arg
}

// A Kernel is the interface of one .entry. A limit that it does not declare is zero.
type Kernel struct {
	Name   string
	Params []Param

	MaxBlock        Dim    // .maxntid: only the product counts
	RequiredBlock   Dim    // .reqntid
	RequiredCluster Dim    // .reqnctapercluster
	MaxClusterSize  uint32 // .maxclusterrank
	NeedsCluster    bool   // .explicitcluster
}

// A Param is one kernel parameter.
type Param struct {
	Name    string
	Type    string // as PTX spells it: "u64", "f32", or "b8[24]" for a structure
	Size    int
	Align   int
	Offset  int  // in the kernel's parameter block
	Pointer bool // declared with .ptr; other 8-byte parameters may be pointers too
}

// Limits of every GPU from sm_90 on.
const (
	maxBlockThreads  = 1024
	maxClusterBlocks = 16
)

// FindKernel returns the kernel with the given name. An empty name stands for
// the only kernel.
func FindKernel(kernels []Kernel, name string) (Kernel, error) {
	const mostListed = 20
	var names []string
	for i, k := range kernels {
		switch {
		case k.Name == name, name == "" && len(kernels) == 1:
			return k, nil
		case i < mostListed:
			names = append(names, k.Name)
		case i == mostListed:
			names = append(names, "...")
		}
	}
	switch list := strings.Join(names, ", "); {
	case len(kernels) == 0:
		return Kernel{}, errors.New("the module has no kernels")
	case name == "":
		return Kernel{}, fmt.Errorf("the module has %d kernels; name one of %s", len(kernels), list)
	default:
		return Kernel{}, fmt.Errorf("no kernel is named %q; the module has %s", name, list)
	}
}

// Resolve checks l against the kernel's parameters and limits, and returns it
// with every default filled in. [Module.Launch] calls it.
func (k Kernel) Resolve(l Launch) (Launch, error) {
	if l.Cluster == (Dim{}) {
		l.Cluster = k.RequiredCluster
	}
	l.Kernel, l.Grid, l.Block = k.Name, l.Grid.Filled(), l.Block.Filled()
	if l.Cluster != (Dim{}) {
		l.Cluster = l.Cluster.Filled()
	}
	for _, check := range []func(Launch) error{k.checkArgs, k.checkShape, k.checkCluster} {
		if err := check(l); err != nil {
			return Launch{}, fmt.Errorf("cannot launch %s: %w", k.Name, err)
		}
	}
	return l, nil
}

func (k Kernel) checkArgs(l Launch) error {
	if len(l.Args) != len(k.Params) {
		return fmt.Errorf("it has %d parameters, but the launch gives %d", len(k.Params), len(l.Args))
	}
	for i, p := range k.Params {
		if len(l.Args[i]) != p.Size {
			return fmt.Errorf("parameter %d (%s) takes %d bytes, but its argument has %d", i, p.Type, p.Size, len(l.Args[i]))
		}
	}
	return nil
}

func (k Kernel) checkShape(l Launch) error {
	maxGrid, maxBlock := Dim{1<<31 - 1, 65535, 65535}, Dim{1024, 1024, 64}
	switch {
	case !l.Grid.within(maxGrid):
		return fmt.Errorf("grid %v exceeds the limit of %v", l.Grid, maxGrid)
	case !l.Block.within(maxBlock) || l.Block.Count() > maxBlockThreads:
		return fmt.Errorf("block %v exceeds the limit of %v and %d threads in all", l.Block, maxBlock, maxBlockThreads)
	case k.MaxBlock != Dim{} && l.Block.Count() > k.MaxBlock.Count():
		return fmt.Errorf("block %v has %d threads, but .maxntid allows %d", l.Block, l.Block.Count(), k.MaxBlock.Count())
	case k.RequiredBlock != Dim{} && l.Block != k.RequiredBlock.Filled():
		return fmt.Errorf("the block is %v, but .reqntid requires %v", l.Block, k.RequiredBlock.Filled())
	case l.Shared < 0:
		return errors.New("the size of dynamic shared memory is negative")
	}
	return nil
}

func (k Kernel) checkCluster(l Launch) error {
	c := l.Cluster.Filled()
	switch {
	case k.NeedsCluster && l.Cluster == Dim{}:
		return errors.New("it is declared .explicitcluster, but the launch gives no cluster size")
	case k.RequiredCluster != Dim{} && c != k.RequiredCluster.Filled():
		return fmt.Errorf("the cluster is %v, but .reqnctapercluster requires %v", c, k.RequiredCluster.Filled())
	case l.Grid.X%c.X != 0 || l.Grid.Y%c.Y != 0 || l.Grid.Z%c.Z != 0:
		return fmt.Errorf("grid %v is not a multiple of cluster %v", l.Grid, c)
	case c.Count() > maxClusterBlocks:
		return fmt.Errorf("cluster %v exceeds the limit of %d blocks", c, maxClusterBlocks)
	case k.MaxClusterSize != 0 && c.Count() > uint64(k.MaxClusterSize):
		return fmt.Errorf("cluster %v has %d blocks, but .maxclusterrank allows %d", c, c.Count(), k.MaxClusterSize)
	}
	return nil
}
