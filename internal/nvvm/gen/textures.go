package main

import (
	"fmt"

	"github.com/llptx/llptx/internal/nvvm"
)

// geometry is the shape of a texture or surface.
type geometry struct {
	name, ptx string
	layers    int // 1 if an array index precedes the coordinates
	axes      int
}

var (
	plane          = geometry{"2d", "2d", 0, 2}
	flatGeometries = []geometry{{"1d", "1d", 0, 1}, {"1d.array", "a1d", 1, 1}, plane, {"2d.array", "a2d", 1, 2}, {"3d", "3d", 0, 3}}
	cubeGeometries = []geometry{{"cube", "cube", 0, 3}, {"cube.array", "acube", 1, 3}}
)

// args returns the arguments that hold a position.
func (g geometry) args(coordType string) string {
	return fmt.Sprintf("i32 layer*%d, %s coord*%d", g.layers, coordType, g.axes)
}

// position returns the vector operand for args.
func (g geometry) position() string {
	if g.layers == 0 {
		return paddedVector("coord", g.axes)
	}
	if g.axes == 2 {
		return "{$layer, $coord, $coord1}"
	}
	return "{$layer, $coord}"
}

// paddedVector repeats the last of three elements, since PTX has no vectors of that length.
func paddedVector(name string, length int) string {
	if length == 3 {
		return "{$" + name + ", $" + name + "2}"
	}
	return "{$" + name + "}"
}

// textureMode says whether a texture is unified with its sampler, or takes one apart.
type textureMode struct {
	name     string
	samplers int
	kind     nvvm.Kind
}

var (
	unified = textureMode{".unified", 0, nvvm.UnifiedFetch}
	sampled = textureMode{"", 1, nvvm.SampledFetch}
)

// read makes a family that reads four values at a position, whose coordinates have the given types in PTX and in IR.
func (m textureMode) read(name, opcode string, g geometry, coordPTX, coordType string) Family {
	return Family{
		Name: name + ".v4{t:f32,s32,u32}." + coordPTX,
		Sig:  fmt.Sprintf("{t:f32,i32,i32}*4 (i64 texture, i64 sampler*%d, %s)", m.samplers, g.args(coordType)),
		Kind: m.kind, Effects: nvvm.ReadsMemory,
		PTX: opcode + "." + g.ptx + ".v4.{t}." + coordPTX + " {$result}, [#texture, #sampler, " + g.position() + "];",
	}
}

func (m textureMode) fetch(g geometry, variant, coordPTX, coordType string) Family {
	return m.read("tex"+m.name+"."+g.name+variant, "tex"+variant, g, coordPTX, coordType)
}

func (m textureMode) level(g geometry) Family {
	return m.fetch(g, ".level", "f32", "f32").with("f32 level", "#level")
}

func (m textureMode) gradient(g geometry) Family {
	return m.fetch(g, ".grad", "f32", "f32").
		with(fmt.Sprintf("f32 dx*%d, f32 dy*%[1]d", g.axes), paddedVector("dx", g.axes)+", "+paddedVector("dy", g.axes))
}

func (m textureMode) families() []Family {
	families := []Family{m.read("tld4"+m.name+".{c:r,g,b,a}.2d", "tld4.{c}", plane, "f32", "f32")}
	for _, g := range flatGeometries {
		families = append(families, m.fetch(g, "", "{c:s32,f32}", "{c:i32,f32}"), m.level(g), m.gradient(g))
	}
	for _, g := range cubeGeometries {
		families = append(families, m.fetch(g, "", "f32", "f32"), m.level(g))
	}
	return families
}

// surfaces returns the loads and stores of a surface. An 8-bit element travels as an i16.
func (g geometry) surfaces() []Family {
	const (
		element     = ".{e:i8,i16,i32,i64,v2i8,v2i16,v2i32,v2i64,v4i8,v4i16,v4i32}"
		elementPTX  = ".{e:b8,b16,b32,b64,v2.b8,v2.b16,v2.b32,v2.b64,v4.b8,v4.b16,v4.b32}"
		elementType = "{e:i16,i16,i32,i64,i16,i16,i32,i64,i16,i16,i32}"
		count       = "*{e:1,1,1,1,2,2,2,2,4,4,4}"
		bounds      = ".{bounds:clamp,trap,zero}"
	)
	args, address := "(i64 surface, "+g.args("i32"), "[#surface, "+g.position()+"]"
	return []Family{{
		Name: "suld." + g.name + element + bounds, Sig: elementType + count + " " + args + ")", Effects: nvvm.ReadsMemory,
		PTX: "suld.b." + g.ptx + elementPTX + ".{bounds} {$result}, " + address + ";",
	}, {
		Name: "sust.b." + g.name + element + bounds, Sig: args + ", " + elementType + " value" + count + ")", Effects: nvvm.WritesMemory,
		PTX: "sust.b." + g.ptx + elementPTX + ".{bounds} " + address + ", {$value};",
	}, {
		Name: "sust.p." + g.name + ".{n:,v2,v4}i32.trap", Sig: args + ", i32 value*{n:1,2,4})", Effects: nvvm.WritesMemory,
		Needs: since(0, 41),
		PTX:   "sust.p." + g.ptx + "{n:,.v2,.v4}.b32.trap " + address + ", {$value};",
	}}
}

func textureFamilies() []Family {
	families := append(unified.families(), sampled.families()...)
	for _, g := range cubeGeometries {
		families = append(families, needing(since(0, 43), unified.gradient(g))...)
	}
	for _, g := range flatGeometries {
		families = append(families, g.surfaces()...)
	}
	query := func(name, opcode string, ptx nvvm.Version) Family {
		return Family{Name: name, Sig: "i32 (i64 handle)", Needs: since(0, ptx), PTX: opcode + ".b32 $result, [#handle];"}
	}
	return append(families,
		query("{of:txq,suq}.{q:width,height,depth,channel.order,channel.data.type}",
			"{of}.{q:width,height,depth,channel_order,channel_data_type}", 0),
		query("{of:txq,suq}.array.size", "{of}.array_size", 41),
		query("txq.num.{q:samples,mipmap.levels}", "txq.num_{q:samples,mipmap_levels}", 41),
		Family{
			Name: "istypep.{t:texture,surface,sampler}", Sig: "i1 (i64 handle)",
			PTX: "istypep.{t:texref,surfref,samplerref} $result, #handle;",
		}, Family{
			Name: "texsurf.handle{internal?}", Overloaded: true, Sig: "i64 (metadata name*{internal:1,0}, ptr variable)",
			Kind: nvvm.TextureHandle, Effects: pure,
		})
}
