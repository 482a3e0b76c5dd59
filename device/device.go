// Package device launches PTX kernels, on a GPU or without one.
//
// It defines one interface with two implementations: package sim executes PTX
// on the CPU, and package cuda hands it to NVIDIA's driver. Package auto opens
// either by name. None of them shares code with the compiler, so they cannot
// share its mistakes.
package device

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"
)

// A Device owns memory and runs kernels. Its methods may be called concurrently.
type Device interface {
	// Name describes the device to a user.
	Name() string
	// Load prepares PTX text for launching and initialises its variables.
	Load(ptx []byte) (Module, error)
	// Alloc returns size zeroed bytes of global memory.
	Alloc(size int) (Buffer, error)
	// Free releases a buffer that Alloc returned.
	Free(b Buffer) error
	// Write copies src to the start of dst.
	Write(dst Buffer, src []byte) error
	// Read fills dst from the start of src.
	Read(dst []byte, src Buffer) error
	// Close releases the device, with all its modules and buffers.
	Close() error
}

// A Module is PTX that has been loaded on a device.
type Module interface {
	// Kernels lists the module's kernels in the order of their definitions.
	Kernels() []Kernel
	// Global returns the memory of a .global or .const variable.
	Global(name string) (Buffer, error)
	// Launch runs a kernel and waits until it ends or ctx is done.
	Launch(ctx context.Context, l Launch) (Stats, error)
	// Close releases the module and its variables.
	Close() error
}

// Stats describes a finished launch.
type Stats struct {
	// Time is how long the kernel ran, by the device's clock.
	Time time.Duration
	// Instructions is the number of PTX instructions executed, summed over all
	// threads; one whose guard was false counts too. A GPU reports 0.
	Instructions uint64
}

// A Buffer is a range of device memory.
type Buffer struct {
	Addr uint64 // the address that kernels see
	Size int    // in bytes
}

// Arg returns the buffer's address as a kernel argument.
func (b Buffer) Arg() Arg { return Value(b.Addr) }

// Holds reports an error unless the buffer has room for n bytes.
func (b Buffer) Holds(n int) error {
	if n > b.Size {
		return fmt.Errorf("cannot copy %d bytes: the buffer holds %d", n, b.Size)
	}
	return nil
}

// An Arg is the value of one kernel parameter, as little-endian bytes.
// A structure passed by value is its bytes, padding included.
type Arg []byte

// Number is the set of types that [Value], [Upload] and [Download] convert.
type Number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Value returns v as a kernel argument.
func Value[T Number](v T) Arg { return encode([]T{v}) }

// Upload returns a new buffer that holds values.
func Upload[T Number](d Device, values []T) (Buffer, error) {
	data := encode(values)
	b, err := d.Alloc(len(data))
	if err != nil {
		return Buffer{}, err
	}
	return b, d.Write(b, data)
}

// Download returns the contents of b as values of type T.
func Download[T Number](d Device, b Buffer) ([]T, error) {
	data := make([]byte, b.Size)
	if err := d.Read(data, b); err != nil {
		return nil, err
	}
	values := make([]T, b.Size/binary.Size(T(0)))
	_, err := binary.Decode(data, binary.LittleEndian, values)
	return values, err
}

func encode[T Number](values []T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // every Number has a fixed size
	return data
}
