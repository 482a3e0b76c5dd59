//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"fmt"

	"github.com/ebitengine/purego"
)

func loadLibrary() (library, error) {
	lookUp, err := openDriver()
	if err != nil {
		return nil, fmt.Errorf("cannot load the NVIDIA driver: %w", err)
	}
	functions := map[string]uintptr{}
	return func(name string, args ...uintptr) (int32, error) {
		if functions[name] == 0 {
			function, err := lookUp(name)
			if err != nil {
				return 0, fmt.Errorf("the NVIDIA driver lacks %s; update it to one for CUDA 12 or later: %w", name, err)
			}
			functions[name] = function
		}
		code, _, _ := purego.SyscallN(functions[name], args...)
		return int32(code), nil
	}, nil
}
