; Two kernels that take a struct by value, one of which makes each thread copy it.
;
;   llptx inspect --cpu sm_90 examples/params.ll

target triple = "nvptx64-nvidia-cuda"

%Grid = type { ptr, [30 x float] }

declare void @advance(ptr, i32)

define ptx_kernel void @_Z4step4Gridi(ptr byval(%Grid) align 8 %grid, i32 %n) "nvvm.maxntid"="256" {
  call void @advance(ptr %grid, i32 %n)
  ret void
}

define ptx_kernel void @_Z5still4Gridi(ptr byval(%Grid) align 8 "nvvm.grid_constant" %grid, i32 %n) "nvvm.cluster_dim"="2,2,1" {
  call void @advance(ptr %grid, i32 %n)
  ret void
}
