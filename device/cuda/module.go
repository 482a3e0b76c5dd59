package cuda

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unsafe"

	"github.com/llptx/llptx/device"
	"github.com/llptx/llptx/device/internal/ptx"
)

const (
	portableClusterSize = 8
	longestPoll         = 2 * time.Millisecond
)

type module struct {
	device  *Device
	handle  uintptr
	kernels []device.Kernel
}

// Load has the driver compile PTX. If that fails, the error holds the driver's log.
func (d *Device) Load(text []byte) (device.Module, error) {
	syntax, err := ptx.Parse(text)
	if err != nil {
		return nil, err
	}
	m := &module{device: d, kernels: syntax.Kernels()}
	log := make([]byte, 16<<10)
	options := [...]int32{jitErrorLogBuffer, jitErrorLogBufferSize}
	values := struct {
		log  *byte
		size uintptr
	}{&log[0], uintptr(len(log))}
	err = d.do(func() error {
		err := d.driver.call("cuModuleLoadDataEx", uintptr(unsafe.Pointer(&m.handle)), uintptr(unsafe.Pointer(cString(string(text)))),
			uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
		if err == nil {
			d.modules[m] = true
		}
		return err
	})
	if err == nil {
		return m, nil
	}
	if details := strings.TrimSpace(goString(log)); details != "" {
		err = fmt.Errorf("%w\n%s", err, details)
	}
	return nil, err
}

// do is Device.do for as long as the module is loaded.
func (m *module) do(f func(driver) error) error {
	return m.device.do(func() error {
		if !m.device.modules[m] {
			return errors.New("the module is closed")
		}
		return f(m.device.driver)
	})
}

func (m *module) Kernels() []device.Kernel { return m.kernels }

func (m *module) Global(name string) (b device.Buffer, err error) {
	err = m.do(func(d driver) error {
		return d.call("cuModuleGetGlobal_v2", uintptr(unsafe.Pointer(&b.Addr)), uintptr(unsafe.Pointer(&b.Size)),
			m.handle, uintptr(unsafe.Pointer(cString(name))))
	})
	if err != nil {
		err = fmt.Errorf("variable %q: %w", name, err)
	}
	return b, err
}

func (m *module) Close() error { return m.do(func(driver) error { return m.unload() }) }

func (m *module) unload() error {
	delete(m.device.modules, m)
	return m.device.driver.call("cuModuleUnload", m.handle)
}

// Launch returns when ctx is done, but a GPU cannot be made to stop a kernel:
// the device is then of no more use, and the kernel ends with the process.
func (m *module) Launch(ctx context.Context, l device.Launch) (stats device.Stats, err error) {
	kernel, err := device.FindKernel(m.kernels, l.Kernel)
	if err != nil {
		return stats, err
	}
	if l, err = kernel.Resolve(l); err != nil {
		return stats, err
	}
	err = m.do(func(d driver) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		function, err := m.prepare(d, l)
		if err != nil {
			return err
		}
		stats.Time, err = m.device.time(ctx, func() error { return enqueue(d, function, l) })
		return err
	})
	if err != nil {
		err = fmt.Errorf("kernel %s: %w", l.Kernel, err)
	}
	return stats, err
}

// prepare finds the kernel and lifts the limits that need to be asked for.
func (m *module) prepare(d driver, l device.Launch) (function uintptr, err error) {
	err = d.call("cuModuleGetFunction", uintptr(unsafe.Pointer(&function)), m.handle, uintptr(unsafe.Pointer(cString(l.Kernel))))
	if err == nil && l.Shared > 0 {
		err = d.call("cuFuncSetAttribute", function, functionMaxDynamicShared, uintptr(min(l.Shared, 1<<31-1)))
	}
	if err == nil && l.Cluster.Count() > portableClusterSize {
		err = d.call("cuFuncSetAttribute", function, functionNonPortableCluster, 1)
	}
	return function, err
}

func enqueue(d driver, function uintptr, l device.Launch) error {
	axes := func(d device.Dim) [3]uint32 { return [3]uint32{d.X, d.Y, d.Z} }
	config := launchConfig{grid: axes(l.Grid), block: axes(l.Block), sharedBytes: uint32(l.Shared)}
	if l.Cluster != (device.Dim{}) {
		config.attributes, config.count = &launchAttribute{id: launchClusterDimension, cluster: axes(l.Cluster)}, 1
	}
	params := make([]*byte, len(l.Args)+1) // one more, so that there is always an array
	for i, arg := range l.Args {
		params[i] = unsafe.SliceData(arg)
	}
	return d.call("cuLaunchKernelEx", uintptr(unsafe.Pointer(&config)), function, uintptr(unsafe.Pointer(&params[0])), 0)
}

// time runs the work that enqueue adds to the default stream between two events.
func (d *Device) time(ctx context.Context, enqueue func() error) (elapsed time.Duration, err error) {
	var events [2]uintptr
	for i := range events {
		if err := d.driver.call("cuEventCreate", uintptr(unsafe.Pointer(&events[i])), 0); err != nil {
			return 0, err
		}
		defer func() {
			// After a fault every call fails, with the error that is already being returned.
			if failed := d.driver.call("cuEventDestroy_v2", events[i]); err == nil {
				err = failed
			}
		}()
	}
	if err := d.driver.call("cuEventRecord", events[0], 0); err != nil {
		return 0, err
	}
	if err := enqueue(); err != nil {
		return 0, err
	}
	if err := d.driver.call("cuEventRecord", events[1], 0); err != nil {
		return 0, err
	}
	if err := d.await(ctx, events[1]); err != nil {
		return 0, err
	}
	// Only synchronising makes the driver write out what the kernel printed.
	if err := d.driver.call("cuCtxSynchronize"); err != nil {
		return 0, err
	}
	d.driver.flushOutput()
	var milliseconds float32
	err = d.driver.call("cuEventElapsedTime", uintptr(unsafe.Pointer(&milliseconds)), events[0], events[1])
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

// await polls, because a blocking call could not be interrupted.
func (d *Device) await(ctx context.Context, event uintptr) error {
	for pause := 10 * time.Microsecond; ; pause = min(2*pause, longestPoll) {
		err := d.driver.call("cuEventQuery", event)
		if failure, ok := errors.AsType[*Error](err); !ok || failure.Code != errorNotReady {
			return err
		}
		select {
		case <-ctx.Done():
			d.unusable = errors.New("the GPU is still running a kernel that was abandoned")
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}
