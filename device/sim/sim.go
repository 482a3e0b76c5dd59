// Package sim executes PTX on the CPU.
//
// It follows the PTX ISA exactly where the ISA is exact, and reports as a
// [Fault] what a GPU would hide: an access out of bounds or misaligned, a write
// to read-only memory, a deadlock. Registers and memory that were never written
// hold the byte 0xCD.
//
// A kernel is decoded at its first launch, with the functions that it can
// reach, into steps that each act on all the active threads of a warp. Each
// cluster of blocks runs on one goroutine, where its warps take turns.
package sim

import (
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/llptx/llptx/device"
)

// Options configures a [Device]. The zero value is ready to use.
type Options struct {
	// Output receives what kernels print. If it is nil, that is discarded.
	Output io.Writer
	// Workers is the number of cores to use. Zero means all of them.
	Workers int
	// MemoryLimit bounds global memory, in bytes. Zero means 8 GiB.
	MemoryLimit int64
}

// A Device is a [device.Device] that runs on the CPU.
type Device struct {
	options  Options
	memory   globalMemory
	printing sync.Mutex
}

// New returns a device with no memory allocated.
func New(options Options) *Device {
	if options.Output == nil {
		options.Output = io.Discard
	}
	if options.Workers <= 0 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	if options.MemoryLimit <= 0 {
		options.MemoryLimit = 8 << 30
	}
	d := &Device{options: options}
	d.memory.reset(options.MemoryLimit)
	return d
}

// Name returns "CPU executor".
func (d *Device) Name() string { return "CPU executor" }

// Alloc returns size zeroed bytes of global memory, at most 2 GiB.
func (d *Device) Alloc(size int) (device.Buffer, error) {
	s, err := d.memory.alloc(int64(size), 256, hostBuffer, "a buffer")
	if err != nil {
		return device.Buffer{}, err
	}
	return device.Buffer{Addr: s.base, Size: size}, nil
}

// Free releases a buffer. Its addresses are never used again.
func (d *Device) Free(b device.Buffer) error { return d.memory.free(b.Addr, hostBuffer) }

// Write copies src to the start of dst.
func (d *Device) Write(dst device.Buffer, src []byte) error {
	data, err := d.contents(dst, len(src))
	copy(data, src)
	return err
}

// Read fills dst from the start of src.
func (d *Device) Read(dst []byte, src device.Buffer) error {
	data, err := d.contents(src, len(dst))
	copy(dst, data)
	return err
}

// contents returns the first n bytes of b.
func (d *Device) contents(b device.Buffer, n int) ([]byte, error) {
	if err := b.Holds(n); err != nil {
		return nil, err
	}
	s := d.memory.find(b.Addr)
	if s == nil || !s.holds(b.Addr, uint64(n)) {
		return nil, fmt.Errorf("the %d bytes at %#x are not allocated", n, b.Addr)
	}
	return s.data[b.Addr-s.base:][:n], nil
}

// Close releases all global memory.
func (d *Device) Close() error {
	d.memory.reset(d.options.MemoryLimit)
	return nil
}

func (d *Device) print(text []byte) error {
	d.printing.Lock()
	defer d.printing.Unlock()
	_, err := d.options.Output.Write(text)
	return err
}
