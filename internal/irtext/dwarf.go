package irtext

import (
	"iter"
	"strconv"
	"strings"

	"github.com/llptx/llptx/ir"
)

// enumeration is a family of debug-information constants. Its names are numbered upwards from
// 0, or from the number that follows a name's "=". A "-" skips a number.
type enumeration struct {
	prefix, names string
}

// The enumerations, as indexes of the table.
const (
	enumTag = iota
	enumEncoding
	enumLanguage
	enumLanguageName
	enumConvention
	enumVirtuality
	enumMacro
	enumEnumKind
	enumOperation
	enumChecksum
	enumEmission
	enumNameTable
	enumFixedPoint
	enumFlags
	enumSubprogramFlags
	numEnums
)

var enumerations = [numEnums]enumeration{
	enumTag: {"DW_TAG_", `null array_type class_type entry_point enumeration_type formal_parameter imported_declaration=8
		- label lexical_block - member - pointer_type reference_type compile_unit string_type structure_type - subroutine_type
		typedef union_type unspecified_parameters variant common_block common_inclusion inheritance inlined_subroutine module
		ptr_to_member_type set_type subrange_type with_stmt access_declaration base_type catch_block const_type constant
		enumerator file_type friend namelist namelist_item packed_type subprogram template_type_parameter
		template_value_parameter thrown_type try_block variant_part variable volatile_type dwarf_procedure restrict_type
		interface_type namespace imported_module unspecified_type partial_unit imported_unit - condition shared_type type_unit
		rvalue_reference_type template_alias coarray_type generic_subrange dynamic_type atomic_type call_site
		call_site_parameter skeleton_unit immutable_type GNU_template_template_param=0x4106 GNU_template_parameter_pack
		GNU_formal_parameter_pack GNU_call_site GNU_call_site_parameter APPLE_property=0x4200 LLVM_ptrauth_type=0x4300
		LLVM_annotation=0x6000`},
	enumEncoding: {"DW_ATE_", `- address boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float
		packed_decimal numeric_string edited signed_fixed unsigned_fixed decimal_float UTF UCS ASCII`},
	enumLanguage: {"DW_LANG_", `- C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95
		Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml Rust C11
		Swift Julia Dylan C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal - C_plus_plus_17
		C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL
		SYCL Metal=0x3d Ruby=0x40 Move Hylo Mips_Assembler=0x8001 GOOGLE_RenderScript=0x8e57 BORLAND_Delphi=0xb000`},
	enumLanguageName: {"DW_LNAME_", `- Ada BLISS C C_plus_plus Cobol Crystal D Dylan Fortran Go Haskell Java Julia Kotlin Modula2
		Modula3 ObjC ObjC_plus_plus OCaml OpenCL_C Pascal PLI Python RenderScript Rust Swift UPC Zig Assembly C_sharp Mojo
		GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL Ruby Move Hylo Metal=0x2c`},
	enumConvention: {"DW_CC_", `- normal program nocall pass_by_reference pass_by_value LLVM_vectorcall=0xc0 LLVM_Win64
		LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift
		LLVM_PreserveMost LLVM_PreserveAll LLVM_X86RegCall LLVM_M68kRTD LLVM_PreserveNone LLVM_RISCVVectorCall LLVM_SwiftTail
		LLVM_OpenCLKernel=0xc7 GDB_IBM_OpenCL=0xff`},
	enumVirtuality: {"DW_VIRTUALITY_", `none virtual pure_virtual`},
	enumMacro:      {"DW_MACINFO_", `- define undef start_file end_file vendor_ext=0xff`},
	enumEnumKind:   {"DW_APPLE_ENUM_KIND_", `Closed Open`},
	enumOperation: {"DW_OP_", `addr=3 deref=6 - const1u const1s const2u const2s const4u const4s const8u const8s constu consts dup
		drop over pick swap rot xderef abs and div minus mod mul neg not or plus plus_uconst shl shr shra xor bra eq ge gt le lt
		ne skip lit0 lit1 lit2 lit3 lit4 lit5 lit6 lit7 lit8 lit9 lit10 lit11 lit12 lit13 lit14 lit15 lit16 lit17 lit18 lit19
		lit20 lit21 lit22 lit23 lit24 lit25 lit26 lit27 lit28 lit29 lit30 lit31 regx=0x90 fbreg bregx piece deref_size
		xderef_size nop push_object_address call2 call4 call_ref form_tls_address call_frame_cfa bit_piece implicit_value
		stack_value implicit_pointer addrx constx entry_value const_type regval_type deref_type xderef_type convert reinterpret
		LLVM_fragment=0x1000 LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer LLVM_arg
		LLVM_extract_bits_sext LLVM_extract_bits_zext`},
	enumChecksum:   {"CSK_", `- MD5 SHA1 SHA256`},
	enumEmission:   {"", `NoDebug FullDebug LineTablesOnly DebugDirectivesOnly`},
	enumNameTable:  {"", `Default GNU None Apple`},
	enumFixedPoint: {"", `Binary Decimal Rational`},
	// A flag of several bits comes before the flags that those bits are alone.
	enumFlags: {"DIFlag", `Zero Public=3 Private=1 Protected=2 IndirectVirtualBase=0x24 FwdDecl=4 AppleBlock=8 ReservedBit4=0x10
		BlockByrefStruct=0x10 Virtual=0x20 Artificial=0x40 Explicit=0x80 Prototyped=0x100 ObjcClassComplete=0x200
		ObjectPointer=0x400 Vector=0x800 StaticMember=0x1000 LValueReference=0x2000 RValueReference=0x4000
		ExportSymbols=0x8000 VirtualInheritance=0x30000 SingleInheritance=0x10000 MultipleInheritance=0x20000
		IntroducedVirtual=0x40000 BitField=0x80000 NoReturn=0x100000 MainSubprogram=0 TypePassByValue=0x400000
		TypePassByReference=0x800000 EnumClass=0x1000000 FixedEnum=0x1000000 Thunk=0x2000000 NonTrivial=0x4000000 Trivial=0
		BigEndian=0x8000000 LittleEndian=0x10000000 AllCallsDescribed=0x20000000`},
	enumSubprogramFlags: {"DISPFlag", `Zero Virtual PureVirtual LocalToUnit=4 Definition=8 Optimized=0x10 Pure=0x20 Elemental=0x40
		Recursive=0x80 MainSubprogram=0x100 Deleted=0x200 ObjCDirect=0x800`},
}

// The operations of a DIExpression that are treated specially.
const (
	opDeref    = 0x06
	opFragment = 0x1000
	opConvert  = 0x1001
)

// all yields each name, without the prefix, and its number.
func (e *enumeration) all() iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		var n uint64
		for entry := range strings.FieldsSeq(e.names) {
			name, number, numbered := strings.Cut(entry, "=")
			if numbered {
				n, _ = strconv.ParseUint(number, 0, 64) // the table is tested
			}
			if name != "-" && !yield(name, n) {
				return
			}
			n++
		}
	}
}

func lookupEnumerator(word string) (uint64, bool) {
	for i := range enumerations {
		if want, ok := strings.CutPrefix(word, enumerations[i].prefix); ok {
			for name, n := range enumerations[i].all() {
				if name == want {
					return n, true
				}
			}
		}
	}
	return 0, false
}

// spellEnumerator returns the name of n, the names of the flags in it, or failing that its digits.
func spellEnumerator(enum int, n uint64) string {
	if enum >= enumFlags && n == 0 {
		return "0" // LLVM does not read the names that mean no flag
	}
	e := &enumerations[enum]
	var parts []string
	for name, value := range e.all() {
		if value == n || enum >= enumFlags && value != 0 && n&value == value {
			parts, n = append(parts, e.prefix+name), n&^value
			if n == 0 {
				break
			}
		}
	}
	if n != 0 || len(parts) == 0 {
		parts = append(parts, strconv.FormatUint(n, 10))
	}
	return strings.Join(parts, " | ")
}

// enumerationOf returns the enumeration that spells a field of a kind of node.
func enumerationOf(kind ir.MDKind, key ir.MDKey) (enum int, ok bool) {
	switch key {
	case ir.KeyTag:
		return enumTag, true
	case ir.KeyEncoding:
		return enumEncoding, true
	case ir.KeyLanguage, ir.KeyRuntimeLang:
		return enumLanguage, true
	case ir.KeySourceLanguageName:
		return enumLanguageName, true
	case ir.KeyCC:
		return enumConvention, true
	case ir.KeyVirtuality:
		return enumVirtuality, true
	case ir.KeyType:
		return enumMacro, kind == ir.DIMacro || kind == ir.DIMacroFile
	case ir.KeyEnumKind:
		return enumEnumKind, true
	case ir.KeyChecksumKind:
		return enumChecksum, true
	case ir.KeyEmissionKind:
		return enumEmission, true
	case ir.KeyNameTableKind:
		return enumNameTable, true
	case ir.KeyKind:
		return enumFixedPoint, true
	case ir.KeyFlags:
		return enumFlags, true
	case ir.KeySPFlags:
		return enumSubprogramFlags, true
	}
	return 0, false
}

func isBoolField(key ir.MDKey) bool {
	switch key {
	case ir.KeyDebugInfoForProfiling, ir.KeyDefaulted, ir.KeyExportSymbols, ir.KeyIsArtificial, ir.KeyIsDecl,
		ir.KeyIsDefinition, ir.KeyIsImplicitCode, ir.KeyIsLocal, ir.KeyIsOptimized, ir.KeyIsUnsigned, ir.KeyKeyInstructions,
		ir.KeyPtrAuthAuthenticatesNullValues, ir.KeyPtrAuthIsAddressDiscriminated, ir.KeyPtrAuthIsaPointer,
		ir.KeyRangesBaseAddress, ir.KeySplitDebugInlining:
		return true
	}
	return false
}

// operationOperands returns how many numbers follow an operation in a DIExpression.
func operationOperands(op uint64) int {
	const (
		constU, constS, plusUConst, regX, bregX, derefSize     = 0x10, 0x11, 0x23, 0x90, 0x92, 0x94
		tagOffset, entryValue, arg, extractSigned, extractBits = 0x1002, 0x1003, 0x1005, 0x1006, 0x1007
	)
	switch op {
	case opFragment, opConvert, bregX, extractSigned, extractBits:
		return 2
	case constU, constS, plusUConst, regX, derefSize, tagOffset, entryValue, arg:
		return 1
	}
	return 0
}
