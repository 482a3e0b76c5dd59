package main

import (
	"slices"

	"github.com/llptx/llptx/internal/nvvm"
)

// register makes a family that reads a 32-bit special register whose value stays the same.
func register(name, ptx string) Family {
	return Family{Name: "read.ptx.sreg." + name, Sig: "i32 ()", Effects: pure, PTX: "mov.u32 $result, " + ptx + ";"}
}

// counter makes a family that reads a special register whose value changes.
func counter(name, bits, ptx string) Family {
	return Family{
		Name: "read.ptx.sreg." + name, Sig: "i" + bits + " ()", Effects: nvvm.HiddenState,
		PTX: "mov.u" + bits + " $result, " + ptx + ";",
	}
}

func registerFamilies() []Family {
	return slices.Concat([]Family{
		register("tid.{axis:x,y,z}", "%tid.{axis}").kind(nvvm.ThreadID),
		register("ntid.{axis:x,y,z}", "%ntid.{axis}").kind(nvvm.BlockDim),
		register("ctaid.{axis:x,y,z}", "%ctaid.{axis}").kind(nvvm.BlockID),
		register("nctaid.{axis:x,y,z}", "%nctaid.{axis}").kind(nvvm.GridDim),
		register("{r:tid,ntid,ctaid,nctaid}.w", "%{r}.w"),
		register("laneid", "%laneid").kind(nvvm.LaneID),
		register("warpsize", "WARP_SZ").kind(nvvm.WarpSize),
		register("{r:nwarpid,nsmid,gridid}", "%{r}"),
		counter("{r:warpid,smid}", "32", "%{r}"), // a thread may be moved when it is preempted
		register("lanemask.{c:eq,le,lt,ge,gt}", "%lanemask_{c}"),
		register("envreg"+upTo("n", 31), "%envreg{n}"),
		counter("{r:clock,pm0,pm1,pm2,pm3}", "32", "%{r}"),
		counter("{r:clock64,globaltimer}", "64", "%{r}"),
		counter("globaltimer.lo", "32", "%globaltimer_lo"),
	}, needing(since(0, 41),
		register("{r:total,dynamic}_smem_size", "%{r}_smem_size"),
	), needing(since(90, 78),
		register("{r:clusterid,nclusterid}.{axis:x,y,z,w}", "%{r}.{axis}"),
		register("cluster.{r:ctaid,nctaid}.{axis:x,y,z,w}", "%cluster_{r}.{axis}"),
		register("cluster.{r:ctarank,nctarank}", "%cluster_{r}"),
		Family{Name: "is_explicit_cluster", Sig: "i1 ()", Effects: pure, PTX: "mov.pred $result, %is_explicit_cluster;"},
	), needing(since(90, 81),
		register("aggr_smem_size", "%aggr_smem_size"),
	))
}
