// Package kernel gives kernels their ABI: which functions are entry points, the limits on
// their launches, where their by-value parameters live, and which address space each access uses.
package kernel
