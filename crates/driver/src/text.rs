//! Outputs that other build tools read.

/// `declaration[] = { ... };` with `bytes` as the elements.
pub fn c_array(declaration: &str, bytes: &[u8]) -> String {
    const BYTES_PER_LINE: usize = 12;
    let digit = |value: u8| char::from(b"0123456789abcdef"[usize::from(value)]);
    let mut text = format!("{declaration}[] = {{\n");
    for line in bytes.chunks(BYTES_PER_LINE) {
        text.push(' ');
        for byte in line {
            text.push_str(" 0x");
            text.extend([digit(byte >> 4), digit(byte & 15), ',']);
        }
        text.push('\n');
    }
    text + "};\n"
}

/// A rule without a recipe, as a depfile holds it.
pub fn make_rule(target: &str, prerequisites: &[String]) -> String {
    let escape = |path: &str| path.replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ");
    let prerequisites: Vec<_> = prerequisites.iter().map(|path| escape(path)).collect();
    format!("{}: {}\n", escape(target), prerequisites.join(" \\\n "))
}
