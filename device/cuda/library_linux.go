//go:build !nogpu && (amd64 || arm64)

package cuda

import "github.com/ebitengine/purego"

func openDriver() (lookUp func(name string) (uintptr, error), err error) {
	handle, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW|purego.RTLD_LOCAL)
	return func(name string) (uintptr, error) { return purego.Dlsym(handle, name) }, err
}
