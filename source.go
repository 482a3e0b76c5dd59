package llptx

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/llptx/llptx/internal/bitcode"
	"github.com/llptx/llptx/internal/link"
	"github.com/llptx/llptx/ir"
)

// Source is one module of LLVM IR.
type Source struct {
	// Name is the file name that messages give.
	Name string
	// Data is text or bitcode. It must not change during the call that reads it.
	Data []byte
	// Module, if set, stands in for Data. Compiling it uses it up, and all modules of one
	// call must share an [ir.Context].
	Module *ir.Module

	index *bitcode.Index
}

// Indexed returns s for use in [Options.Libs] of many calls: the first that needs a bitcode
// library finds where its functions are, and the others reuse that. Data must then never change.
func (s Source) Indexed() Source {
	s.index = new(bitcode.Index)
	return s
}

// ReadFile returns the IR in a file.
func ReadFile(path string) (Source, error) {
	data, err := os.ReadFile(path)
	return Source{Name: path, Data: data}, err
}

func (s Source) as(role link.Role) link.Source {
	return link.Source{Name: s.Name, Data: s.Data, Index: s.index, Module: s.Module, Role: role}
}

// FindLibdevice returns the path of NVIDIA's math library. It looks under CUDA_HOME,
// CUDA_PATH and CONDA_PREFIX, and then in the usual install folders.
func FindLibdevice() (string, error) {
	roots := []string{
		os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("CONDA_PREFIX"),
		"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda",
	}
	for _, root := range roots {
		path := filepath.Join(root, "nvvm", "libdevice", "libdevice.10.bc")
		if _, err := os.Stat(path); root != "" && err == nil {
			return path, nil
		}
	}
	return "", errors.New("cannot find libdevice: set CUDA_HOME to the folder that holds nvvm/libdevice/libdevice.10.bc")
}

// defaultLibdevice is opened only if the link needs it, and passed over if it is not installed.
func defaultLibdevice() link.Source {
	return link.Source{Name: "libdevice", Role: link.DefaultLibrary, Open: func() ([]byte, error) {
		if path, err := FindLibdevice(); err == nil {
			return os.ReadFile(path)
		}
		return nil, nil
	}}
}
