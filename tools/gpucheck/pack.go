package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/llptx/llptx/internal/execcase"
)

const ptxVersion = "80" // the oldest that sm_90 code may need, so that old drivers load it

type packer struct {
	out, arch string
	opt, llc  string
	llptx     string // built for this machine
}

func packCommand() *cobra.Command {
	var p packer
	cmd := &cobra.Command{
		Use:   "pack",
		Short: "Pack the programs, the cases and both compilers' PTX; run it in the repository's root",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			size, err := p.pack(cmd.Context())
			if err == nil {
				cmd.Printf("wrote %s (%.1f MB); unpack it beside a GPU and start gpucheck/gpucheck run\n", p.out, float64(size)/1e6)
			}
			return err
		},
	}
	f := cmd.Flags()
	f.StringVarP(&p.out, "output", "o", "gpucheck.tar.gz", "the archive to write")
	f.StringVar(&p.arch, "arch", "amd64", "the GOARCH of the Linux machine with the GPU")
	f.StringVar(&p.opt, "opt", "opt-22", "LLVM's opt")
	f.StringVar(&p.llc, "llc", "llc-22", "LLVM's llc")
	return cmd
}

func (p *packer) pack(ctx context.Context) (size int, err error) {
	scratch, err := os.MkdirTemp("", "gpucheck")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	content := filepath.Join(scratch, "content")
	dir := filepath.Join(content, "gpucheck")
	if err := os.CopyFS(filepath.Join(dir, "cases"), os.DirFS(filepath.Join("testdata", "exec"))); err != nil {
		return 0, fmt.Errorf("cannot copy testdata/exec; is this the repository's root? %w", err)
	}
	p.llptx = filepath.Join(scratch, "llptx.exe")
	if err := goBuild(ctx, runtime.GOOS, runtime.GOARCH, p.llptx, "./cmd/llptx"); err != nil {
		return 0, err
	}
	if err := goBuild(ctx, "linux", p.arch, dir, "./cmd/llptx", "./tools/gpucheck"); err != nil {
		return 0, err
	}
	if err := p.compileAll(ctx, filepath.Join(dir, "cases")); err != nil {
		return 0, err
	}
	var file bytes.Buffer
	compressor := gzip.NewWriter(&file)
	archive := tar.NewWriter(compressor)
	if err := errors.Join(archive.AddFS(os.DirFS(content)), archive.Close(), compressor.Close()); err != nil {
		return 0, err
	}
	return file.Len(), os.WriteFile(p.out, file.Bytes(), 0o666)
}

func goBuild(ctx context.Context, system, arch, out string, packages ...string) error {
	cmd := exec.CommandContext(ctx, "go", append([]string{"build", "-trimpath", "-o", out}, packages...)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	_, err := filter(cmd, nil)
	return err
}

func (p *packer) compileAll(ctx context.Context, root string) error {
	cases, err := execcase.All(root)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, c := range cases {
		for _, form := range execcase.Forms() {
			for _, by := range []compiler{ours, llvm} {
				group.Go(func() error {
					if err := p.compile(ctx, c, by, form); err != nil {
						return fmt.Errorf("%s/%s: %w", c.Name, form, err)
					}
					return nil
				})
			}
		}
	}
	return group.Wait()
}

// compile gives raw IR to a compiler's whole pipeline, and optimised IR to its back end alone.
func (p *packer) compile(ctx context.Context, c *execcase.Case, by compiler, form execcase.Form) error {
	backEnd := []string{"-mcpu=" + c.CPU, "-mattr=+ptx" + ptxVersion}
	var pipeline [][]string
	switch {
	case by == ours && form == execcase.Raw:
		pipeline = [][]string{{p.llptx, "compile", "--cpu", c.CPU}}
	case by == ours:
		pipeline = [][]string{append([]string{p.llptx, "llc"}, backEnd...)}
	case form == execcase.Raw:
		pipeline = [][]string{{p.opt, "-O3", "-mcpu=" + c.CPU}, append([]string{p.llc}, backEnd...)}
	default:
		pipeline = [][]string{append([]string{p.llc}, backEnd...)}
	}
	text, err := c.IR(form)
	if err != nil {
		return err
	}
	for _, words := range pipeline {
		if text, err = filter(exec.CommandContext(ctx, words[0], words[1:]...), text); err != nil {
			return err
		}
	}
	return os.WriteFile(ptxPath(c, by, form), text, 0o666)
}

// filter passes input through a command.
func filter(cmd *exec.Cmd, input []byte) ([]byte, error) {
	var complaints bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaints
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, complaints.Bytes())
	}
	return output, nil
}
