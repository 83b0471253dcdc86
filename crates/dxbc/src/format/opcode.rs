//! Every opcode, with what the writer, the listing and the verifier need to know of it.

use prismc_abi::{ShaderModel, Stage};

#[derive(Clone, Copy)]
pub struct Info {
    pub name: &'static str,
    /// A letter for each operand:
    ///
    /// - `d` a destination; `w` memory that is stored to; `a` the memory of an atomic; `n` what is declared
    /// - `f` a float or untyped source, `i` an integer that may be negated, `u` one that may not, `D` doubles
    /// - `s` one component; `c` one that is tested against zero
    /// - `r` a resource, `S` a sampler, `m` a stream, `l` a label or an interface
    pub operands: &'static [u8],
    pub class: Class,
    /// The first model that has it.
    pub model: ShaderModel,
    /// The only stage that has it.
    pub stage: Option<Stage>,
}

/// What an instruction is counted as in the statistics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Float arithmetic, which is also what takes `_sat`.
    Float,
    Compare,
    Double,
    Signed,
    Unsigned,
    Move,
    Select,
    Convert,
    Static,
    Dynamic,
    Cut,
    Emit,
    Sample,
    SampleCompare,
    SampleBias,
    SampleGradient,
    Gather,
    LevelOfDetail,
    Load,
    Store,
    Atomic,
    Barrier,
    Other,
    Phase,
    Declaration,
}

impl Class {
    pub const COUNT: usize = Self::Declaration as usize + 1;
}

impl Opcode {
    #[inline]
    pub fn info(self) -> &'static Info {
        &INFO[self as usize]
    }

    pub fn can_saturate(self) -> bool {
        matches!(self.info().class, Class::Float | Class::Move | Class::Select)
    }

    /// Whether the first two sources may change places.
    #[inline]
    pub fn is_commutative(self) -> bool {
        use Opcode::*;
        let is_float = matches!(self, Add | Mul | Mad | Min | Max | Eq | Ne);
        is_float || matches!(self, Iadd | Imul | Imad | Imin | Imax | Umin | Umax | Ieq | Ine | And | Or | Xor)
    }

    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Ishl | Self::Ishr | Self::Ushr)
    }

    /// Whether it belongs to the tiled-resource extension.
    pub fn has_feedback(self) -> bool {
        self as u8 >= Self::Gather4S as u8
    }

    /// Whether it belongs to Direct3D 11.1's extension of doubles.
    pub fn extends_doubles(self) -> bool {
        self.info().class == Class::Double && self as u8 >= Self::Ddiv as u8
    }
}

macro_rules! opcodes {
    ($($code:literal $opcode:ident $name:literal $operands:literal $class:ident $major:literal,$minor:literal
        $($stage:ident)?;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode {
            $($opcode = $code,)+
        }

        impl Opcode {
            pub fn from_code(code: u32) -> Option<Self> {
                match code {
                    $($code => Some(Self::$opcode),)+
                    _ => None,
                }
            }
        }

        static INFO: [Info; 256] = {
            let reserved = Info { name: "", operands: &[], class: Class::Other, model: ShaderModel(0, 0), stage: None };
            let mut table = [reserved; 256];
            $(table[$code] = Info {
                name: $name,
                operands: $operands.as_bytes(),
                class: Class::$class,
                model: ShaderModel($major, $minor),
                stage: [$(Some(Stage::$stage),)? None][0],
            };)+
            table
        };
    };
}

opcodes! {
    0 Add "add" "dff" Float 4,0;
    1 And "and" "duu" Unsigned 4,0;
    2 Break "break" "" Other 4,0;
    3 Breakc "breakc" "c" Other 4,0;
    4 Call "call" "l" Static 4,0;
    5 Callc "callc" "cl" Dynamic 4,0;
    6 Case "case" "s" Static 4,0;
    7 Continue "continue" "" Other 4,0;
    8 Continuec "continuec" "c" Other 4,0;
    9 Cut "cut" "" Cut 4,0 Geometry;
    10 Default "default" "" Static 4,0;
    11 DerivRtx "deriv_rtx" "df" Float 4,0 Pixel;
    12 DerivRty "deriv_rty" "df" Float 4,0 Pixel;
    13 Discard "discard" "c" Other 4,0 Pixel;
    14 Div "div" "dff" Float 4,0;
    15 Dp2 "dp2" "dff" Float 4,0;
    16 Dp3 "dp3" "dff" Float 4,0;
    17 Dp4 "dp4" "dff" Float 4,0;
    18 Else "else" "" Static 4,0;
    19 Emit "emit" "" Emit 4,0 Geometry;
    20 EmitThenCut "emit_then_cut" "" Emit 4,0 Geometry;
    21 EndIf "endif" "" Other 4,0;
    22 EndLoop "endloop" "" Other 4,0;
    23 EndSwitch "endswitch" "" Other 4,0;
    24 Eq "eq" "dff" Compare 4,0;
    25 Exp "exp" "df" Float 4,0;
    26 Frc "frc" "df" Float 4,0;
    27 Ftoi "ftoi" "df" Convert 4,0;
    28 Ftou "ftou" "df" Convert 4,0;
    29 Ge "ge" "dff" Compare 4,0;
    30 Iadd "iadd" "dii" Signed 4,0;
    31 If "if" "c" Dynamic 4,0;
    32 Ieq "ieq" "dii" Signed 4,0;
    33 Ige "ige" "dii" Signed 4,0;
    34 Ilt "ilt" "dii" Signed 4,0;
    35 Imad "imad" "diii" Signed 4,0;
    36 Imax "imax" "dii" Signed 4,0;
    37 Imin "imin" "dii" Signed 4,0;
    38 Imul "imul" "ddii" Signed 4,0;
    39 Ine "ine" "dii" Signed 4,0;
    40 Ineg "ineg" "di" Signed 4,0;
    41 Ishl "ishl" "dii" Signed 4,0;
    42 Ishr "ishr" "dii" Signed 4,0;
    43 Itof "itof" "di" Convert 4,0;
    44 Label "label" "l" Other 4,0;
    45 Ld "ld" "dur" Load 4,0;
    46 LdMs "ldms" "durs" Load 4,0;
    47 Log "log" "df" Float 4,0;
    48 Loop "loop" "" Dynamic 4,0;
    49 Lt "lt" "dff" Compare 4,0;
    50 Mad "mad" "dfff" Float 4,0;
    51 Min "min" "dff" Float 4,0;
    52 Max "max" "dff" Float 4,0;
    53 CustomData "customdata" "" Declaration 4,0;
    54 Mov "mov" "df" Move 4,0;
    55 Movc "movc" "duff" Select 4,0;
    56 Mul "mul" "dff" Float 4,0;
    57 Ne "ne" "dff" Compare 4,0;
    58 Nop "nop" "" Other 4,0;
    59 Not "not" "du" Unsigned 4,0;
    60 Or "or" "duu" Unsigned 4,0;
    61 Resinfo "resinfo" "dsr" Other 4,0;
    62 Ret "ret" "" Static 4,0;
    63 Retc "retc" "c" Dynamic 4,0;
    64 RoundNe "round_ne" "df" Float 4,0;
    65 RoundNi "round_ni" "df" Float 4,0;
    66 RoundPi "round_pi" "df" Float 4,0;
    67 RoundZ "round_z" "df" Float 4,0;
    68 Rsq "rsq" "df" Float 4,0;
    69 Sample "sample" "dfrS" Sample 4,0 Pixel;
    70 SampleC "sample_c" "dfrSf" SampleCompare 4,0 Pixel;
    71 SampleCLz "sample_c_lz" "dfrSf" SampleCompare 4,0;
    72 SampleL "sample_l" "dfrSf" Sample 4,0;
    73 SampleD "sample_d" "dfrSff" SampleGradient 4,0;
    74 SampleB "sample_b" "dfrSf" SampleBias 4,0 Pixel;
    75 Sqrt "sqrt" "df" Float 4,0;
    76 Switch "switch" "s" Dynamic 4,0;
    77 Sincos "sincos" "ddf" Float 4,0;
    78 Udiv "udiv" "dduu" Unsigned 4,0;
    79 Ult "ult" "duu" Unsigned 4,0;
    80 Uge "uge" "duu" Unsigned 4,0;
    81 Umul "umul" "dduu" Unsigned 4,0;
    82 Umad "umad" "duuu" Unsigned 4,0;
    83 Umax "umax" "duu" Unsigned 4,0;
    84 Umin "umin" "duu" Unsigned 4,0;
    85 Ushr "ushr" "duu" Unsigned 4,0;
    86 Utof "utof" "du" Convert 4,0;
    87 Xor "xor" "duu" Unsigned 4,0;
    88 DclResource "dcl_resource" "n" Declaration 4,0;
    89 DclConstantBuffer "dcl_constantbuffer" "n" Declaration 4,0;
    90 DclSampler "dcl_sampler" "n" Declaration 4,0;
    91 DclIndexRange "dcl_indexrange" "n" Declaration 4,0;
    92 DclOutputTopology "dcl_outputtopology" "" Declaration 4,0 Geometry;
    93 DclInputPrimitive "dcl_inputprimitive" "" Declaration 4,0 Geometry;
    94 DclMaxOut "dcl_maxout" "" Declaration 4,0 Geometry;
    95 DclInput "dcl_input" "n" Declaration 4,0;
    96 DclInputSgv "dcl_input_sgv" "n" Declaration 4,0;
    97 DclInputSiv "dcl_input_siv" "n" Declaration 4,0;
    98 DclInputPs "dcl_input_ps" "n" Declaration 4,0 Pixel;
    99 DclInputPsSgv "dcl_input_ps_sgv" "n" Declaration 4,0 Pixel;
    100 DclInputPsSiv "dcl_input_ps_siv" "n" Declaration 4,0 Pixel;
    101 DclOutput "dcl_output" "n" Declaration 4,0;
    102 DclOutputSgv "dcl_output_sgv" "n" Declaration 4,0;
    103 DclOutputSiv "dcl_output_siv" "n" Declaration 4,0;
    104 DclTemps "dcl_temps" "" Declaration 4,0;
    105 DclIndexableTemp "dcl_indexableTemp" "" Declaration 4,0;
    106 DclGlobalFlags "dcl_globalFlags" "" Declaration 4,0;
    108 Lod "lod" "dfrS" LevelOfDetail 4,1 Pixel;
    109 Gather4 "gather4" "dfrS" Gather 4,1;
    110 SamplePos "samplepos" "drs" Other 4,1;
    111 SampleInfo "sampleinfo" "dr" Other 4,1;
    113 HsDecls "hs_decls" "" Phase 5,0 Hull;
    114 HsControlPointPhase "hs_control_point_phase" "" Phase 5,0 Hull;
    115 HsForkPhase "hs_fork_phase" "" Phase 5,0 Hull;
    116 HsJoinPhase "hs_join_phase" "" Phase 5,0 Hull;
    117 EmitStream "emit_stream" "m" Emit 5,0 Geometry;
    118 CutStream "cut_stream" "m" Cut 5,0 Geometry;
    119 EmitThenCutStream "emit_then_cut_stream" "m" Emit 5,0 Geometry;
    120 InterfaceCall "fcall" "l" Dynamic 5,0;
    121 Bufinfo "bufinfo" "dr" Other 5,0;
    122 DerivRtxCoarse "deriv_rtx_coarse" "df" Float 5,0 Pixel;
    123 DerivRtxFine "deriv_rtx_fine" "df" Float 5,0 Pixel;
    124 DerivRtyCoarse "deriv_rty_coarse" "df" Float 5,0 Pixel;
    125 DerivRtyFine "deriv_rty_fine" "df" Float 5,0 Pixel;
    126 Gather4C "gather4_c" "dfrSf" Gather 5,0;
    127 Gather4Po "gather4_po" "dfirS" Gather 5,0;
    128 Gather4PoC "gather4_po_c" "dfirSf" Gather 5,0;
    129 Rcp "rcp" "df" Float 5,0;
    130 F32ToF16 "f32tof16" "df" Convert 5,0;
    131 F16ToF32 "f16tof32" "du" Convert 5,0;
    132 Uaddc "uaddc" "dduu" Unsigned 5,0;
    133 Usubb "usubb" "dduu" Unsigned 5,0;
    134 CountBits "countbits" "du" Unsigned 5,0;
    135 FirstBitHi "firstbit_hi" "du" Unsigned 5,0;
    136 FirstBitLo "firstbit_lo" "du" Unsigned 5,0;
    137 FirstBitShi "firstbit_shi" "du" Signed 5,0;
    138 Ubfe "ubfe" "duuu" Unsigned 5,0;
    139 Ibfe "ibfe" "duuu" Signed 5,0;
    140 Bfi "bfi" "duuuu" Unsigned 5,0;
    141 Bfrev "bfrev" "du" Unsigned 5,0;
    142 Swapc "swapc" "dduuu" Select 5,0;
    143 DclStream "dcl_stream" "n" Declaration 5,0 Geometry;
    144 DclFunctionBody "dcl_function_body" "" Declaration 5,0;
    145 DclFunctionTable "dcl_function_table" "" Declaration 5,0;
    146 DclInterface "dcl_interface" "" Declaration 5,0;
    147 DclInputControlPoints "dcl_input_control_point_count" "" Declaration 5,0;
    148 DclOutputControlPoints "dcl_output_control_point_count" "" Declaration 5,0 Hull;
    149 DclTessDomain "dcl_tessellator_domain" "" Declaration 5,0;
    150 DclTessPartitioning "dcl_tessellator_partitioning" "" Declaration 5,0 Hull;
    151 DclTessPrimitive "dcl_tessellator_output_primitive" "" Declaration 5,0 Hull;
    152 DclMaxTessFactor "dcl_hs_max_tessfactor" "" Declaration 5,0 Hull;
    153 DclForkInstances "dcl_hs_fork_phase_instance_count" "" Declaration 5,0 Hull;
    154 DclJoinInstances "dcl_hs_join_phase_instance_count" "" Declaration 5,0 Hull;
    155 DclThreadGroup "dcl_thread_group" "" Declaration 4,0 Compute;
    156 DclUavTyped "dcl_uav_typed" "n" Declaration 5,0;
    157 DclUavRaw "dcl_uav_raw" "n" Declaration 4,0;
    158 DclUavStructured "dcl_uav_structured" "n" Declaration 4,0;
    159 DclSharedRaw "dcl_tgsm_raw" "n" Declaration 5,0 Compute;
    160 DclSharedStructured "dcl_tgsm_structured" "n" Declaration 4,0 Compute;
    161 DclResourceRaw "dcl_resource_raw" "n" Declaration 4,0;
    162 DclResourceStructured "dcl_resource_structured" "n" Declaration 4,0;
    163 LdUavTyped "ld_uav_typed" "dur" Load 5,0;
    164 StoreUavTyped "store_uav_typed" "wuf" Store 5,0;
    165 LdRaw "ld_raw" "dsr" Load 4,0;
    166 StoreRaw "store_raw" "wsu" Store 4,0;
    167 LdStructured "ld_structured" "dssr" Load 4,0;
    168 StoreStructured "store_structured" "wssu" Store 4,0;
    169 AtomicAnd "atomic_and" "auu" Atomic 5,0;
    170 AtomicOr "atomic_or" "auu" Atomic 5,0;
    171 AtomicXor "atomic_xor" "auu" Atomic 5,0;
    172 AtomicCmpStore "atomic_cmp_store" "auuu" Atomic 5,0;
    173 AtomicIadd "atomic_iadd" "aui" Atomic 5,0;
    174 AtomicImax "atomic_imax" "aui" Atomic 5,0;
    175 AtomicImin "atomic_imin" "aui" Atomic 5,0;
    176 AtomicUmax "atomic_umax" "auu" Atomic 5,0;
    177 AtomicUmin "atomic_umin" "auu" Atomic 5,0;
    178 ImmAtomicAlloc "imm_atomic_alloc" "da" Atomic 5,0;
    179 ImmAtomicConsume "imm_atomic_consume" "da" Atomic 5,0;
    180 ImmAtomicIadd "imm_atomic_iadd" "daui" Atomic 5,0;
    181 ImmAtomicAnd "imm_atomic_and" "dauu" Atomic 5,0;
    182 ImmAtomicOr "imm_atomic_or" "dauu" Atomic 5,0;
    183 ImmAtomicXor "imm_atomic_xor" "dauu" Atomic 5,0;
    184 ImmAtomicExch "imm_atomic_exch" "dauu" Atomic 5,0;
    185 ImmAtomicCmpExch "imm_atomic_cmp_exch" "dauuu" Atomic 5,0;
    186 ImmAtomicImax "imm_atomic_imax" "daui" Atomic 5,0;
    187 ImmAtomicImin "imm_atomic_imin" "daui" Atomic 5,0;
    188 ImmAtomicUmax "imm_atomic_umax" "dauu" Atomic 5,0;
    189 ImmAtomicUmin "imm_atomic_umin" "dauu" Atomic 5,0;
    190 Sync "sync" "" Barrier 4,0;
    191 Dadd "dadd" "dDD" Double 5,0;
    192 Dmax "dmax" "dDD" Double 5,0;
    193 Dmin "dmin" "dDD" Double 5,0;
    194 Dmul "dmul" "dDD" Double 5,0;
    195 Deq "deq" "dDD" Double 5,0;
    196 Dge "dge" "dDD" Double 5,0;
    197 Dlt "dlt" "dDD" Double 5,0;
    198 Dne "dne" "dDD" Double 5,0;
    199 Dmov "dmov" "dD" Double 5,0;
    200 Dmovc "dmovc" "duDD" Double 5,0;
    201 Dtof "dtof" "dD" Double 5,0;
    202 Ftod "ftod" "df" Double 5,0;
    203 EvalSnapped "eval_snapped" "dfi" Float 5,0 Pixel;
    204 EvalSampleIndex "eval_sample_index" "dfs" Float 5,0 Pixel;
    205 EvalCentroid "eval_centroid" "df" Float 5,0 Pixel;
    206 DclGsInstances "dcl_gsinstances" "" Declaration 5,0 Geometry;
    207 Abort "abort" "" Other 4,0;
    208 DebugBreak "debug_break" "" Other 4,0;
    210 Ddiv "ddiv" "dDD" Double 5,0;
    211 Dfma "dfma" "dDDD" Double 5,0;
    212 Drcp "drcp" "dD" Double 5,0;
    213 Msad "msad" "duuu" Unsigned 5,0;
    214 Dtoi "dtoi" "dD" Double 5,0;
    215 Dtou "dtou" "dD" Double 5,0;
    216 Itod "itod" "di" Double 5,0;
    217 Utod "utod" "du" Double 5,0;
    219 Gather4S "gather4_s" "ddfrS" Gather 5,0;
    220 Gather4CS "gather4_c_s" "ddfrSf" Gather 5,0;
    221 Gather4PoS "gather4_po_s" "ddfirS" Gather 5,0;
    222 Gather4PoCS "gather4_po_c_s" "ddfirSf" Gather 5,0;
    223 LdS "ld_s" "ddur" Load 5,0;
    224 LdMsS "ldms_s" "ddurs" Load 5,0;
    225 LdUavTypedS "ld_uav_typed_s" "ddur" Load 5,0;
    226 LdRawS "ld_raw_s" "ddsr" Load 5,0;
    227 LdStructuredS "ld_structured_s" "ddssr" Load 5,0;
    228 SampleLS "sample_l_s" "ddfrSf" Sample 5,0;
    229 SampleCLzS "sample_c_lz_s" "ddfrSf" SampleCompare 5,0;
    230 SampleClS "sample_cl_s" "ddfrSf" Sample 5,0 Pixel;
    231 SampleBClS "sample_b_cl_s" "ddfrSff" SampleBias 5,0 Pixel;
    232 SampleDClS "sample_d_cl_s" "ddfrSfff" SampleGradient 5,0;
    233 SampleCClS "sample_c_cl_s" "ddfrSff" SampleCompare 5,0 Pixel;
    234 CheckAccessFullyMapped "check_access_fully_mapped" "ds" Other 5,0;
}
