// Package cuda runs PTX on an NVIDIA GPU, through the driver and without cgo.
//
// It has been checked against cuda.h and a stand-in for the driver, but has
// not yet run on a GPU. It needs a driver for CUDA 12.0 or later.
//
// Loading the driver links a program to the C library. The build tag nogpu
// leaves that out, and [Open] then always fails.
package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/llptx/llptx/device"
)

// ErrUnavailable is wrapped by the error of [Open] when there is no GPU to use.
var ErrUnavailable = errors.New("no usable NVIDIA GPU")

// A Device is a [device.Device] on one GPU.
type Device struct {
	driver  driver
	ordinal int32
	name    string

	// The context is current on one OS thread, which makes every call.
	mu       sync.Mutex
	requests chan func()
	unusable error // why no more calls may be made

	buffers map[uint64]bool
	modules map[*module]bool
}

// Open returns the GPU with the given number, from 0.
func Open(index int) (*Device, error) {
	library, err := loadLibrary()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return open(library, index)
}

func open(library library, index int) (*Device, error) {
	d := &Device{driver: driver{library}, requests: make(chan func()), buffers: map[uint64]bool{}, modules: map[*module]bool{}}
	go func() {
		runtime.LockOSThread() // the thread ends with the goroutine
		for request := range d.requests {
			request()
		}
	}()
	if err := d.do(func() error { return d.attach(index) }); err != nil {
		close(d.requests)
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return d, nil
}

func (d *Device) attach(index int) error {
	var context uintptr
	name := make([]byte, 256)
	if err := d.driver.call("cuInit", 0); err != nil {
		return err
	}
	if err := d.driver.call("cuDeviceGet", uintptr(unsafe.Pointer(&d.ordinal)), uintptr(index)); err != nil {
		return err
	}
	if err := d.driver.call("cuDeviceGetName", uintptr(unsafe.Pointer(&name[0])), uintptr(len(name)), uintptr(d.ordinal)); err != nil {
		return err
	}
	d.name = goString(name)
	if err := d.driver.call("cuDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&context)), uintptr(d.ordinal)); err != nil {
		return err
	}
	if err := d.driver.call("cuCtxSetCurrent", context); err != nil {
		return errors.Join(err, d.detach())
	}
	return nil
}

func (d *Device) detach() error {
	return d.driver.call("cuDevicePrimaryCtxRelease_v2", uintptr(d.ordinal))
}

// do runs f on the context's thread.
func (d *Device) do(f func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.unusable != nil {
		return d.unusable
	}
	done := make(chan error)
	d.requests <- func() { done <- f() }
	err := <-done
	if d.unusable != nil {
		close(d.requests)
	}
	return err
}

// Name returns the GPU's name, such as "NVIDIA H100 80GB HBM3".
func (d *Device) Name() string { return d.name }

// Alloc returns size zeroed bytes of global memory.
func (d *Device) Alloc(size int) (device.Buffer, error) {
	if size < 0 {
		return device.Buffer{}, fmt.Errorf("cannot allocate %d bytes", size)
	}
	b := device.Buffer{Size: size}
	err := d.do(func() error {
		padded := uintptr(max(size, 1)) // the driver refuses 0
		if err := d.driver.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&b.Addr)), padded); err != nil {
			return err
		}
		d.buffers[b.Addr] = true
		return d.driver.call("cuMemsetD8_v2", uintptr(b.Addr), 0, padded)
	})
	return b, err
}

// Free releases a buffer that Alloc returned.
func (d *Device) Free(b device.Buffer) error { return d.do(func() error { return d.free(b.Addr) }) }

func (d *Device) free(addr uint64) error {
	delete(d.buffers, addr)
	return d.driver.call("cuMemFree_v2", uintptr(addr))
}

// Write copies src to the start of dst.
func (d *Device) Write(dst device.Buffer, src []byte) error {
	if err := dst.Holds(len(src)); err != nil || len(src) == 0 {
		return err
	}
	return d.do(func() error {
		return d.driver.call("cuMemcpyHtoD_v2", uintptr(dst.Addr), uintptr(unsafe.Pointer(&src[0])), uintptr(len(src)))
	})
}

// Read fills dst from the start of src.
func (d *Device) Read(dst []byte, src device.Buffer) error {
	if err := src.Holds(len(dst)); err != nil || len(dst) == 0 {
		return err
	}
	return d.do(func() error {
		return d.driver.call("cuMemcpyDtoH_v2", uintptr(unsafe.Pointer(&dst[0])), uintptr(src.Addr), uintptr(len(dst)))
	})
}

// Close releases the device's modules, its buffers and its hold on the GPU's primary context.
func (d *Device) Close() error {
	return d.do(func() (err error) {
		for m := range d.modules {
			err = errors.Join(err, m.unload())
		}
		for addr := range d.buffers {
			err = errors.Join(err, d.free(addr))
		}
		d.unusable = errors.New("the device is closed")
		return errors.Join(err, d.detach())
	})
}

func goString(c []byte) string {
	text, _, _ := bytes.Cut(c, []byte{0})
	return string(text)
}

func cString(s string) *byte { return &append([]byte(s), 0)[0] }
