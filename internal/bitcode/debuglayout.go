package bitcode

import "github.com/llptx/llptx/ir"

// form is how a field of a debug-information node is stored, and when it is left out.
type form uint8

const (
	number       form = iota // left out if 0
	ref                      // metadata, left out if null
	str                      // a string, null if it is empty
	signed                   // 32 bits, left out if 0
	plusOne                  // 0 if there is none, and otherwise one more than the number
	unlessAllSet             // a number, of which all ones means none
	unlessTrue               // a flag that is true by default
	size                     // a number; metadata if the layout's sizeFlag is set
	bound                    // metadata, of which an integer constant is held as a number
	secondBit                // a flag in bit 1
	directRef                // metadata that cannot be null, so its ID is not offset
	custom                   // see mdReader.customField

	always form = 0x80 // added to a form, keeps a field that would be left out
)

// slot places one field of a node in its record.
type slot struct {
	key   ir.MDKey
	index uint8
	form  form
}

// nodeLayout describes the record of one kind of node. Bit 0 of operand 0 says whether the
// node is distinct. The slots are in the order of LLVM's text.
type nodeLayout struct {
	kind     ir.MDKind
	sizeFlag uint64 // the bit of operand 0 that says that sizes are metadata, as from LLVM 21
	slots    []slot
}

// nodeLayouts is indexed by the record's code.
var nodeLayouts = [...]nodeLayout{
	7: {ir.DILocation, 0, []slot{
		{ir.KeyLine, 1, number | always}, {ir.KeyColumn, 2, number}, {ir.KeyScope, 3, directRef}, {ir.KeyInlinedAt, 4, ref},
		{ir.KeyIsImplicitCode, 5, number}, {ir.KeyAtomGroup, 6, number}, {ir.KeyAtomRank, 7, number},
	}},
	12: {ir.GenericDINode, 0, []slot{{ir.KeyTag, 1, number | always}, {ir.KeyHeader, 3, str}, {ir.KeyOperands, 4, custom}}},
	13: {ir.DISubrange, 0, []slot{
		{ir.KeyCount, 1, custom}, {ir.KeyLowerBound, 2, custom}, {ir.KeyUpperBound, 3, bound}, {ir.KeyStride, 4, bound},
	}},
	14: {ir.DIEnumerator, 0, []slot{{ir.KeyName, 2, str | always}, {ir.KeyValue, 3, custom}, {ir.KeyIsUnsigned, 0, secondBit}}},
	15: {ir.DIBasicType, 2, []slot{
		{ir.KeyTag, 1, custom}, {ir.KeyName, 2, str}, {ir.KeySize, 3, size}, {ir.KeyAlign, 4, number},
		{ir.KeyDataSize, 8, number}, {ir.KeyEncoding, 5, number}, {ir.KeyNumExtraInhabitants, 7, number}, {ir.KeyFlags, 6, number},
	}},
	16: {ir.DIFile, 0, []slot{
		{ir.KeyFilename, 1, str | always}, {ir.KeyDirectory, 2, str | always}, {ir.KeyChecksumKind, 3, number},
		{ir.KeyChecksum, 4, str}, {ir.KeySource, 5, str},
	}},
	17: {ir.DIDerivedType, 2, []slot{
		{ir.KeyTag, 1, number | always}, {ir.KeyName, 2, str}, {ir.KeyScope, 5, ref}, {ir.KeyFile, 3, ref}, {ir.KeyLine, 4, number},
		{ir.KeyBaseType, 6, ref | always}, {ir.KeySize, 7, size}, {ir.KeyAlign, 8, number}, {ir.KeyOffset, 9, size},
		{ir.KeyFlags, 10, number}, {ir.KeyExtraData, 11, ref}, {ir.KeyDwarfAddressSpace, 12, plusOne}, {ir.KeyAnnotations, 13, ref},
	}},
	18: {ir.DICompositeType, 4, []slot{
		{ir.KeyTag, 1, number | always}, {ir.KeyName, 2, str}, {ir.KeyScope, 5, ref}, {ir.KeyFile, 3, ref}, {ir.KeyLine, 4, number},
		{ir.KeyBaseType, 6, ref}, {ir.KeySize, 7, size}, {ir.KeyAlign, 8, number}, {ir.KeyOffset, 9, size},
		{ir.KeyNumExtraInhabitants, 22, number}, {ir.KeyFlags, 10, number}, {ir.KeyElements, 11, ref},
		{ir.KeyRuntimeLang, 12, number}, {ir.KeyVtableHolder, 13, ref}, {ir.KeyTemplateParams, 14, ref},
		{ir.KeyIdentifier, 15, str}, {ir.KeyDiscriminator, 16, ref}, {ir.KeyDataLocation, 17, ref}, {ir.KeyAssociated, 18, ref},
		{ir.KeyAllocated, 19, ref}, {ir.KeyRank, 20, bound}, {ir.KeyAnnotations, 21, ref}, {ir.KeySpecification, 23, ref},
		{ir.KeyEnumKind, 24, unlessAllSet}, {ir.KeyBitStride, 25, bound},
	}},
	19: {ir.DISubroutineType, 0, []slot{{ir.KeyFlags, 1, number}, {ir.KeyCC, 3, number}, {ir.KeyTypes, 2, ref | always}}},
	20: {ir.DICompileUnit, 0, []slot{
		{ir.KeyLanguage, 1, custom}, {ir.KeySourceLanguageVersion, 22, number}, {ir.KeyFile, 2, ref | always},
		{ir.KeyProducer, 3, str}, {ir.KeyIsOptimized, 4, number | always}, {ir.KeyFlags, 5, str},
		{ir.KeyRuntimeVersion, 6, number | always}, {ir.KeySplitDebugFilename, 7, str}, {ir.KeyEmissionKind, 8, number | always},
		{ir.KeyEnums, 9, ref}, {ir.KeyRetainedTypes, 10, ref}, {ir.KeyGlobals, 12, ref}, {ir.KeyImports, 13, ref},
		{ir.KeyMacros, 15, ref}, {ir.KeyDWOID, 14, number}, {ir.KeySplitDebugInlining, 16, unlessTrue},
		{ir.KeyDebugInfoForProfiling, 17, number}, {ir.KeyNameTableKind, 18, number}, {ir.KeyRangesBaseAddress, 19, number},
		{ir.KeySysroot, 20, str}, {ir.KeySDK, 21, str},
	}},
	21: {ir.DISubprogram, 0, []slot{
		{ir.KeyName, 2, str}, {ir.KeyLinkageName, 3, str}, {ir.KeyScope, 1, ref | always}, {ir.KeyFile, 4, ref},
		{ir.KeyLine, 5, number}, {ir.KeyType, 6, ref}, {ir.KeyScopeLine, 7, number}, {ir.KeyContainingType, 8, ref},
		{ir.KeyVirtualIndex, 10, custom}, {ir.KeyThisAdjustment, 16, signed}, {ir.KeyFlags, 11, number},
		{ir.KeySPFlags, 9, number | always}, {ir.KeyUnit, 12, ref}, {ir.KeyTemplateParams, 13, ref}, {ir.KeyDeclaration, 14, ref},
		{ir.KeyRetainedNodes, 15, ref}, {ir.KeyThrownTypes, 17, ref}, {ir.KeyAnnotations, 18, ref},
		{ir.KeyTargetFuncName, 19, str}, {ir.KeyKeyInstructions, 20, number},
	}},
	22: {ir.DILexicalBlock, 0, []slot{
		{ir.KeyScope, 1, ref | always}, {ir.KeyFile, 2, ref}, {ir.KeyLine, 3, number}, {ir.KeyColumn, 4, number},
	}},
	23: {ir.DILexicalBlockFile, 0, []slot{
		{ir.KeyScope, 1, ref | always}, {ir.KeyFile, 2, ref}, {ir.KeyDiscriminator, 3, number | always},
	}},
	24: {ir.DINamespace, 0, []slot{{ir.KeyName, 2, str}, {ir.KeyScope, 1, ref | always}, {ir.KeyExportSymbols, 0, secondBit}}},
	25: {ir.DITemplateTypeParameter, 0, []slot{{ir.KeyName, 1, str}, {ir.KeyType, 2, ref | always}, {ir.KeyDefaulted, 3, number}}},
	26: {ir.DITemplateValueParameter, 0, []slot{
		{ir.KeyTag, 1, custom}, {ir.KeyName, 2, str}, {ir.KeyType, 3, ref}, {ir.KeyDefaulted, 4, number}, {ir.KeyValue, 5, ref | always},
	}},
	27: {ir.DIGlobalVariable, 0, []slot{
		{ir.KeyName, 2, str}, {ir.KeyLinkageName, 3, str}, {ir.KeyScope, 1, ref | always}, {ir.KeyFile, 4, ref},
		{ir.KeyLine, 5, number}, {ir.KeyType, 6, ref}, {ir.KeyIsLocal, 7, number | always}, {ir.KeyIsDefinition, 8, number | always},
		{ir.KeyDeclaration, 9, ref}, {ir.KeyTemplateParams, 10, ref}, {ir.KeyAlign, 11, number}, {ir.KeyAnnotations, 12, ref},
	}},
	28: {ir.DILocalVariable, 0, []slot{
		{ir.KeyName, 2, str}, {ir.KeyArg, 6, number}, {ir.KeyScope, 1, ref | always}, {ir.KeyFile, 3, ref}, {ir.KeyLine, 4, number},
		{ir.KeyType, 5, ref}, {ir.KeyFlags, 7, number}, {ir.KeyAlign, 8, number}, {ir.KeyAnnotations, 9, ref},
	}},
	30: {ir.DIObjCProperty, 0, []slot{
		{ir.KeyName, 1, str}, {ir.KeyFile, 2, ref}, {ir.KeyLine, 3, number}, {ir.KeySetter, 4, str}, {ir.KeyGetter, 5, str},
		{ir.KeyAttributes, 6, number}, {ir.KeyType, 7, ref},
	}},
	31: {ir.DIImportedEntity, 0, []slot{
		{ir.KeyTag, 1, number | always}, {ir.KeyName, 5, str}, {ir.KeyScope, 2, ref | always}, {ir.KeyEntity, 3, ref},
		{ir.KeyFile, 6, ref}, {ir.KeyLine, 4, number}, {ir.KeyElements, 7, ref},
	}},
	32: {ir.DIModule, 0, []slot{
		{ir.KeyScope, 2, ref | always}, {ir.KeyName, 3, str}, {ir.KeyConfigMacros, 4, str}, {ir.KeyIncludePath, 5, str},
		{ir.KeyAPINotes, 6, str}, {ir.KeyFile, 1, ref}, {ir.KeyLine, 7, number}, {ir.KeyIsDecl, 8, number},
	}},
	33: {ir.DIMacro, 0, []slot{{ir.KeyType, 1, number | always}, {ir.KeyLine, 2, number}, {ir.KeyName, 3, str}, {ir.KeyValue, 4, str}}},
	34: {ir.DIMacroFile, 0, []slot{{ir.KeyLine, 2, number}, {ir.KeyFile, 3, ref | always}, {ir.KeyNodes, 4, ref}}},
	37: {ir.DIGlobalVariableExpression, 0, []slot{{ir.KeyVar, 1, ref}, {ir.KeyExpr, 2, ref}}},
	40: {ir.DILabel, 0, []slot{
		{ir.KeyScope, 1, ref | always}, {ir.KeyName, 2, str | always}, {ir.KeyFile, 3, ref | always}, {ir.KeyLine, 4, number | always},
		{ir.KeyColumn, 5, number}, {ir.KeyIsArtificial, 0, secondBit}, {ir.KeyCoroSuspendIdx, 6, unlessAllSet},
	}},
	41: {ir.DIStringType, 2, []slot{
		{ir.KeyTag, 1, custom}, {ir.KeyName, 2, str}, {ir.KeyStringLength, 3, ref}, {ir.KeyStringLengthExpression, 4, ref},
		{ir.KeyStringLocationExpression, 5, ref}, {ir.KeySize, 6, size}, {ir.KeyAlign, 7, number}, {ir.KeyEncoding, 8, number},
	}},
	44: {ir.DICommonBlock, 0, []slot{
		{ir.KeyScope, 1, ref | always}, {ir.KeyDeclaration, 2, ref | always}, {ir.KeyName, 3, str}, {ir.KeyFile, 4, ref},
		{ir.KeyLine, 5, number},
	}},
	45: {ir.DIGenericSubrange, 0, []slot{
		{ir.KeyCount, 1, ref}, {ir.KeyLowerBound, 2, ref}, {ir.KeyUpperBound, 3, ref}, {ir.KeyStride, 4, ref},
	}},
	47: {kind: ir.DIAssignID},
	48: {ir.DISubrangeType, 2, []slot{
		{ir.KeyName, 1, str}, {ir.KeyScope, 4, ref}, {ir.KeyFile, 2, ref}, {ir.KeyLine, 3, number}, {ir.KeySize, 5, size},
		{ir.KeyAlign, 6, number}, {ir.KeyFlags, 7, number}, {ir.KeyBaseType, 8, ref | always}, {ir.KeyLowerBound, 9, bound},
		{ir.KeyUpperBound, 10, bound}, {ir.KeyStride, 11, bound}, {ir.KeyBias, 12, bound},
	}},
	49: {ir.DIFixedPointType, 2, []slot{
		{ir.KeyTag, 1, custom}, {ir.KeyName, 2, str}, {ir.KeySize, 3, size}, {ir.KeyAlign, 4, number}, {ir.KeyEncoding, 5, number},
		{ir.KeyFlags, 6, number}, {ir.KeyKind, 7, number | always}, {ir.KeyFactor, 8, signed},
		{ir.KeyNumerator, 9, custom}, {ir.KeyDenominator, 9, custom},
	}},
}
