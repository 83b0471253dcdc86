"""Rules that compile shaders and stage assets with prismc. Each action declares all that it reads, so it can run remotely."""

_COMMON = {
    "defines": attr.string_list(doc = "Macros, each `NAME` or `NAME=value`."),
    "includes": attr.string_list(doc = "Folders to search for includes, from this package."),
    "engine": attr.string(doc = "The name of an engine profile."),
    "flags": attr.string_list(doc = "Further flags for prismc."),
    "_prismc": attr.label(default = Label("//:prismc"), allow_files = True, cfg = "exec"),
}

def _in_package(ctx, path):
    return "/".join([part for part in [ctx.label.workspace_root, ctx.label.package, path] if part]) or "."

def _common_arguments(ctx):
    engine = ["--engine", ctx.attr.engine] if ctx.attr.engine else []
    includes = ["-I" + _in_package(ctx, folder) for folder in ctx.attr.includes]
    return ["-D" + define for define in ctx.attr.defines] + includes + engine + ctx.attr.flags

def _run(ctx, arguments, inputs, output):
    programs = [file for file in ctx.files._prismc if file.basename in ("prismc", "prismc.exe")]
    if not programs:
        fail("set --@rules_prismc//:prismc to a filegroup of `prismc` and `prismc-tools`")
    ctx.actions.run(
        executable = programs[0],
        tools = ctx.files._prismc,
        arguments = arguments,
        inputs = inputs,
        outputs = [output],
        mnemonic = "Prismc",
        progress_message = "Building " + output.short_path,
    )

def _shader(ctx):
    arguments = [ctx.file.src.path, "-o", ctx.outputs.out.path] + _common_arguments(ctx)
    for flag in ["backend", "entry", "stage"]:
        if getattr(ctx.attr, flag):
            arguments += ["-" + flag, getattr(ctx.attr, flag)]
    _run(ctx, arguments, [ctx.file.src] + ctx.files.hdrs, ctx.outputs.out)

prismc_shader = rule(
    doc = "Compiles one entry point in one action.",
    implementation = _shader,
    attrs = _COMMON | {
        "src": attr.label(allow_single_file = True, mandatory = True),
        "hdrs": attr.label_list(allow_files = True, doc = "Every file that the source may include."),
        "out": attr.output(mandatory = True, doc = "Its extension gives the backend, unless that is named."),
        "backend": attr.string(),
        "entry": attr.string(),
        "stage": attr.string(),
    },
)

def _build_into(ctx, name, arguments, inputs):
    folder = ctx.actions.declare_directory(name)
    _run(ctx, ["build"] + arguments + ["--out", folder.path, "--one-shot", "--no-cache", "--quiet"], inputs, folder)
    return folder

def _build(ctx):
    arguments = [_in_package(ctx, layer) for layer in ctx.attr.layers] + _common_arguments(ctx)
    arguments += ["--backend=" + backend for backend in ctx.attr.backends]
    arguments += ["--manifest=" + manifest.path for manifest in ctx.files.manifest]
    inputs, count = ctx.files.srcs + ctx.files.manifest, ctx.attr.shards
    if count > 1:
        inputs = [
            _build_into(ctx, "%s.shard%d" % (ctx.label.name, index), arguments + ["--shard=%d/%d" % (index, count)], inputs)
            for index in range(1, count + 1)
        ]

        # The shards' folders are the layers of a build that only copies.
        empty = ctx.actions.declare_file(ctx.label.name + ".merge.toml")
        ctx.actions.write(empty, "")
        arguments = [shard.path for shard in inputs] + ["--copy=**", "--manifest=" + empty.path]
        inputs.append(empty)
    return [DefaultInfo(files = depset([_build_into(ctx, ctx.label.name, arguments, inputs)]))]

prismc_build = rule(
    doc = "Builds layers into a folder with the rule's name, in as many actions as there are shards.",
    implementation = _build,
    attrs = _COMMON | {
        "layers": attr.string_list(mandatory = True, allow_empty = False, doc = "Source folders, from this package."),
        "srcs": attr.label_list(allow_files = True, mandatory = True, doc = "The layers' files, and all they include."),
        "manifest": attr.label(allow_single_file = [".toml"]),
        "backends": attr.string_list(),
        "shards": attr.int(default = 1),
    },
)
