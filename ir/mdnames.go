package ir

// MDKind says what a piece of metadata is.
type MDKind uint8

// The kinds of metadata. Those from DILocation on have the names of LLVM's nodes.
const (
	MDNone MDKind = iota // null, or a node that is reserved and not yet defined
	MDText
	MDValue
	MDTuple
	DILocation
	DIExpression
	DIAssignID
	DIBasicType
	DICommonBlock
	DICompileUnit
	DICompositeType
	DIDerivedType
	DIEnumerator
	DIFile
	DIFixedPointType
	DIGenericSubrange
	DIGlobalVariable
	DIGlobalVariableExpression
	DIImportedEntity
	DILabel
	DILexicalBlock
	DILexicalBlockFile
	DILocalVariable
	DIMacro
	DIMacroFile
	DIModule
	DINamespace
	DIObjCProperty
	DIStringType
	DISubprogram
	DISubrange
	DISubrangeType
	DISubroutineType
	DITemplateTypeParameter
	DITemplateValueParameter
	GenericDINode

	// NumMDKinds is one more than the greatest MDKind.
	NumMDKinds
)

var mdKindNames = [NumMDKinds]string{
	"null", "string", "constant", "tuple", "DILocation", "DIExpression", "DIAssignID", "DIBasicType", "DICommonBlock",
	"DICompileUnit", "DICompositeType", "DIDerivedType", "DIEnumerator", "DIFile", "DIFixedPointType",
	"DIGenericSubrange", "DIGlobalVariable", "DIGlobalVariableExpression", "DIImportedEntity", "DILabel",
	"DILexicalBlock", "DILexicalBlockFile", "DILocalVariable", "DIMacro", "DIMacroFile", "DIModule", "DINamespace",
	"DIObjCProperty", "DIStringType", "DISubprogram", "DISubrange", "DISubrangeType", "DISubroutineType",
	"DITemplateTypeParameter", "DITemplateValueParameter", "GenericDINode",
}

// String returns the kind's name.
func (k MDKind) String() string { return mdKindNames[k] }

// MDKey names a field of a debug-information node.
type MDKey uint8

// The fields.
const (
	NoKey MDKey = iota
	KeyLine
	KeyColumn
	KeyScope
	KeyInlinedAt
	KeyAlign
	KeyAllocated
	KeyAnnotations
	KeyAPINotes
	KeyArg
	KeyAssociated
	KeyAtomGroup
	KeyAtomRank
	KeyAttributes
	KeyBaseType
	KeyBias
	KeyBitStride
	KeyCC
	KeyChecksum
	KeyChecksumKind
	KeyConfigMacros
	KeyContainingType
	KeyCoroSuspendIdx
	KeyCount
	KeyDataLocation
	KeyDataSize
	KeyDebugInfoForProfiling
	KeyDeclaration
	KeyDefaulted
	KeyDenominator
	KeyDirectory
	KeyDiscriminator
	KeyDwarfAddressSpace
	KeyDWOID
	KeyElements
	KeyEmissionKind
	KeyEncoding
	KeyEntity
	KeyEnumKind
	KeyEnums
	KeyExportSymbols
	KeyExpr
	KeyExtraData
	KeyFactor
	KeyFile
	KeyFilename
	KeyFlags
	KeyGetter
	KeyGlobals
	KeyHeader
	KeyIdentifier
	KeyImports
	KeyIncludePath
	KeyIsArtificial
	KeyIsDecl
	KeyIsDefinition
	KeyIsImplicitCode
	KeyIsLocal
	KeyIsOptimized
	KeyIsUnsigned
	KeyIsysroot
	KeyKeyInstructions
	KeyKind
	KeyLanguage
	KeyLinkageName
	KeyLowerBound
	KeyMacros
	KeyName
	KeyNameTableKind
	KeyNodes
	KeyNumExtraInhabitants
	KeyNumerator
	KeyOffset
	KeyOperands
	KeyProducer
	KeyPtrAuthAuthenticatesNullValues
	KeyPtrAuthExtraDiscriminator
	KeyPtrAuthIsAddressDiscriminated
	KeyPtrAuthIsaPointer
	KeyPtrAuthKey
	KeyRangesBaseAddress
	KeyRank
	KeyRetainedNodes
	KeyRetainedTypes
	KeyRuntimeLang
	KeyRuntimeVersion
	KeyScopeLine
	KeySDK
	KeySetter
	KeySize
	KeySource
	KeySourceLanguageName
	KeySourceLanguageVersion
	KeySPFlags
	KeySpecification
	KeySplitDebugFilename
	KeySplitDebugInlining
	KeyStride
	KeyStringLength
	KeyStringLengthExpression
	KeyStringLocationExpression
	KeySysroot
	KeyTag
	KeyTargetFuncName
	KeyTemplateParams
	KeyThisAdjustment
	KeyThrownTypes
	KeyType
	KeyTypes
	KeyUnit
	KeyUpperBound
	KeyValue
	KeyVar
	KeyVariables
	KeyVirtualIndex
	KeyVirtuality
	KeyVtableHolder

	// NumMDKeys is one more than the greatest MDKey.
	NumMDKeys
)

var mdKeyNames = [NumMDKeys]string{
	"", "line", "column", "scope", "inlinedAt", "align", "allocated", "annotations", "apinotes", "arg", "associated",
	"atomGroup", "atomRank", "attributes", "baseType", "bias", "bitStride", "cc", "checksum", "checksumkind",
	"configMacros", "containingType", "coroSuspendIdx", "count", "dataLocation", "dataSize", "debugInfoForProfiling",
	"declaration", "defaulted", "denominator", "directory", "discriminator", "dwarfAddressSpace", "dwoId", "elements",
	"emissionKind", "encoding", "entity", "enumKind", "enums", "exportSymbols", "expr", "extraData", "factor", "file",
	"filename", "flags", "getter", "globals", "header", "identifier", "imports", "includePath", "isArtificial",
	"isDecl", "isDefinition", "isImplicitCode", "isLocal", "isOptimized", "isUnsigned", "isysroot", "keyInstructions",
	"kind", "language", "linkageName", "lowerBound", "macros", "name", "nameTableKind", "nodes",
	"num_extra_inhabitants", "numerator", "offset", "operands", "producer", "ptrAuthAuthenticatesNullValues",
	"ptrAuthExtraDiscriminator", "ptrAuthIsAddressDiscriminated", "ptrAuthIsaPointer", "ptrAuthKey",
	"rangesBaseAddress", "rank", "retainedNodes", "retainedTypes", "runtimeLang", "runtimeVersion", "scopeLine", "sdk",
	"setter", "size", "source", "sourceLanguageName", "sourceLanguageVersion", "spFlags", "specification",
	"splitDebugFilename", "splitDebugInlining", "stride", "stringLength", "stringLengthExpression",
	"stringLocationExpression", "sysroot", "tag", "targetFuncName", "templateParams", "thisAdjustment", "thrownTypes",
	"type", "types", "unit", "upperBound", "value", "var", "variables", "virtualIndex", "virtuality", "vtableHolder",
}

// String returns the field's name in LLVM's text.
func (k MDKey) String() string { return mdKeyNames[k] }
