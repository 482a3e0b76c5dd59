// Package legalize rewrites the operations that have no direct selection into ones that do.
//
// The selector holds a value of any type as a tuple of registers, so moving, loading, storing
// and taking apart vectors, aggregates and wide integers needs no help. What is left for [Pass]
// is local: shifts, comparisons and switches of integers wider than 64 bits, vectors of such
// integers, their division, vector indices known only at run time, and cheaper ways to divide: by a
// constant, in 32 bits where the operands fit, and once for a quotient and its remainder.
//
// # What must be gone beforehand
//
// Package expand sees to this. The input has no frem, va_arg or variadic call, and loads a huge
// aggregate only to pass it on in registers. No integer wider than 64 bits is converted to or from
// a float.
//
// Atomic operations are naturally aligned, on generic, global or shared memory, and among these,
// with any ordering and scope:
//
//	load, store                  any scalar of 8 to 64 bits, in any address space; 128 bits from sm_70
//	cmpxchg                      32 and 64 bits; 16 bits from sm_70; 128 bits from sm_90
//	xchg                         any scalar of 32 or 64 bits; 128 bits from sm_90
//	add sub and or xor min max   i32 and i64, signed or unsigned
//	uinc_wrap, udec_wrap         i32
//	fadd                         float; double and <2 x half> from sm_60; half from sm_70;
//	                             bfloat and <2 x bfloat> from sm_90
//
// Besides llvm.nvvm.*, the only intrinsics are these, on scalars or vectors and for every GPU:
//
//	smin smax umin umax abs                      integers of up to 64 bits
//	ctpop ctlz cttz bitreverse bswap fshl fshr   i32 and i64
//	fabs copysign arithmetic.fence               every float type
//	sqrt fma fmuladd floor ceil trunc rint nearbyint roundeven
//	minnum maxnum minimum maximum minimumnum maximumnum
//	                                             half, bfloat, float and double
//	sin cos exp2 log2, and tanh from sm_75       half, bfloat and float, as approximations
//	fptosi.sat fptoui.sat                        from half, bfloat or float to i32
//	trap debugtrap stacksave stackrestore readcyclecounter readsteadycounter
//	lifetime.start lifetime.end                  which let stack slots share memory
//	assume sideeffect donothing experimental.noalias.scope.decl, which are ignored
package legalize
