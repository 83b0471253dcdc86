//! How DXC's and FXC's flags are read.

use prismc_cli::dropin::{Command, Tool, parse, split_words};
use prismc_compiler::spirv::{BufferLayout, Environment, RegisterBinding, Shift, Slot};
use prismc_compiler::{Entry, RegisterClass, ShaderModel, Stage, Target, WarningLevel};

fn read(tool: Tool, line: &str) -> Result<Command, String> {
    parse(tool, &split_words(line)?)
}

#[test]
fn values_may_be_attached_and_flags_may_begin_with_a_slash() {
    for line in [
        "-T cs_6_6 -E go -D A=1 -I inc -Fo /o/a -HV 2018 /s/a.hlsl",
        "/s/a.hlsl /Tcs_6_6 -Ego /DA=1 -Iinc /Fo/o/a -HV2018",
    ] {
        let Command { inputs, object, options, .. } = read(Tool::Dxc, line).unwrap();
        assert_eq!((inputs, object.unwrap()), (vec!["/s/a.hlsl".to_owned()], "/o/a".to_owned()));
        assert_eq!((options.stage, options.model), (Some(Stage::Compute), Some(ShaderModel(6, 6))));
        assert_eq!((options.entry, options.language.version), (Entry::Named("go".to_owned()), 2018));
        assert_eq!([options.defines, options.include_dirs].concat(), ["A=1", "inc"]);
    }
}

#[test]
fn each_tool_keeps_its_defaults() {
    let dxc = read(Tool::Dxc, "-T lib_6_3 -E ignored a").unwrap().options;
    assert_eq!((dxc.target, dxc.entry, dxc.language.version), (Target::Dxil, Entry::Library, 2021));
    let fxc = read(Tool::Fxc, "/nologo /T vs_4_0 /Zpr /WX a").unwrap().options;
    assert_eq!(
        (fxc.target, fxc.model, fxc.warnings.default),
        (Target::Dxbc, Some(ShaderModel(4, 0)), WarningLevel::Error)
    );
    assert!(fxc.language.fxc && fxc.language.row_major);
}

#[test]
fn vulkan_flags() {
    let line = "-T ps_6_0 a -fvk-t-shift 10 all -fvk-u-shift 20 1 -fvk-bind-register s3 4 5 6 -fvk-bind-globals 7 8 \
                -fvk-use-scalar-layout -fspv-target-env=vulkan1.2 -fspv-extension=KHR -spirv";
    let options = read(Tool::Dxc, line).unwrap().options.spirv;
    assert_eq!((options.layout, options.environment), (BufferLayout::Scalar, Environment::Vulkan1_2));
    let shifts = [
        Shift { class: RegisterClass::ShaderResource, amount: 10, set: None },
        Shift { class: RegisterClass::UnorderedAccess, amount: 20, set: Some(1) },
    ];
    assert_eq!(options.bindings.shifts, shifts);
    let register =
        RegisterBinding { class: RegisterClass::Sampler, register: 3, space: 4, slot: Slot { binding: 5, set: 6 } };
    assert_eq!(options.bindings.registers, [register]);
    assert_eq!(
        (options.bindings.globals, options.extensions),
        (Some(Slot { binding: 7, set: 8 }), vec!["KHR".to_owned()])
    );
}

#[test]
fn mistakes_are_named() {
    for (line, message) in [
        ("a", "no target profile"),
        ("-T ps_6_0", "no input file"),
        ("-T ps_6_0 a b", "more than one input"),
        ("-T ms_6_0 a", "unknown profile"),
        ("-T ps_6_9 a", "unknown profile"),
        ("-T ps_6_0 a -E", "`-E` needs a value"),
        ("-T ps_6_0 a -frobnicate", "unknown flag"),
        ("-T ps_6_0 a -é", "unknown flag"),
        ("-T ps_6_0 a -HV 2020", "unknown HLSL version"),
        ("-T ps_6_0 a -Zpr -Zpc", "cannot be used together"),
        ("-T ps_6_0 a -enable-16bit-types", "needs shader model 6.2"),
        ("-T ps_6_0 a -fvk-invert-y", "needs `-spirv`"),
        ("-T ps_6_0 a -spirv -fvk-b-shift -1 0", "not negative"),
        ("-T ps_6_0 a -spirv -fvk-use-gl-layout -fvk-use-dx-layout", "only one"),
        ("-T ps_6_0 a -setprivate b", "not supported"),
        ("-T ps_6_0 'a", "missing closing"),
    ] {
        assert!(read(Tool::Dxc, line).is_err_and(|error| error.contains(message)), "{line}");
    }
    for (profile, message) in
        [("ps_4_0_level_9_3", "use `ps_4_0`"), ("vs_3_0", "use `vs_4_0`"), ("fx_5_0", "every pass")]
    {
        assert!(read(Tool::Fxc, &format!("/T {profile} a")).is_err_and(|error| error.contains(message)), "{profile}");
    }
    assert!(read(Tool::Fxc, "/T ps_6_0 a").is_err() && read(Tool::Fxc, "/T ps_5_0 -spirv a").is_err());
}

#[test]
fn quotes_group_and_backslashes_are_plain() {
    assert_eq!(split_words(" a\t\"b c\"d '\"' '' e\\f\r").unwrap(), ["a", "b cd", "\"", "", "e\\f"]);
}
