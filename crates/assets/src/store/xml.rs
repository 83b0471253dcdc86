//! XML: an element for each field, and `<item>` for each entry of a list. A key that cannot be an element's name is
//! written `<entry key="...">`, and an absent value has `null="true"`.

use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::MAX_DEPTH;
use super::tree::Tree;
use crate::{Error, Result};

const ITEM: &str = "item";

pub(super) fn write(tree: &Tree) -> Result<String> {
    let mut out = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    write_element(&mut out, Some("asset"), tree, 0).map(|()| out)
}

/// An entry of a list has no key.
fn write_element(out: &mut String, key: Option<&str>, tree: &Tree, depth: usize) -> Result<()> {
    let is_name = |key: &str| {
        key.starts_with(|first: char| first.is_ascii_alphabetic())
            && key.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    };
    let (name, attribute) = match key {
        None => (ITEM, String::new()),
        Some(key) if key != ITEM && is_name(key) => (key, String::new()),
        Some(key) => ("entry", format!(" key=\"{}\"", escaped(key)?)),
    };
    let indent = "  ".repeat(depth);
    *out += &format!("{indent}<{name}{attribute}");
    let children: Vec<_> = match tree {
        Tree::List(items) => items.iter().map(|item| (None, item)).collect(),
        Tree::Map(fields) => fields.iter().map(|(key, value)| (Some(key.as_str()), value)).collect(),
        _ => Vec::new(),
    };
    if let Some(text) = tree.text() {
        *out += &format!(">{}</{name}>\n", if matches!(tree, Tree::Text(_)) { escaped(&text)? } else { text });
    } else if children.is_empty() {
        *out += if matches!(tree, Tree::Null) { " null=\"true\"/>\n" } else { "/>\n" };
    } else {
        *out += ">\n";
        children.into_iter().try_for_each(|(key, child)| write_element(out, key, child, depth + 1))?;
        *out += &format!("{indent}</{name}>\n");
    }
    Ok(())
}

/// Tabs and line ends are written as references, since a reader normalises literal ones.
fn escaped(text: &str) -> Result<String> {
    let is_forbidden =
        |&character: &char| matches!(character, '\0'..'\t' | '\x0B' | '\x0C' | '\x0E'..' ' | '\u{FFFE}' | '\u{FFFF}');
    if let Some(character) = text.chars().find(is_forbidden) {
        return Err(error!(Unsupported, "XML cannot hold the character {character:?} of {text:?}"));
    }
    Ok(escape(text).replace('\t', "&#9;").replace('\n', "&#10;").replace('\r', "&#13;"))
}

#[derive(Default)]
struct Element {
    key: Option<String>,
    is_null: bool,
    text: String,
    children: Vec<(Option<String>, Tree)>,
}

impl Element {
    fn open(start: &BytesStart) -> Result<Self> {
        let name = start.name();
        let name: &str = name.as_ref();
        let mut element = Self { key: (name != ITEM).then(|| name.to_owned()), ..Self::default() };
        for attribute in start.attributes() {
            let attribute = attribute.map_err(Error::malformed)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(Error::malformed)?;
            match attribute.key.as_ref() {
                "key" => element.key = Some(value.into_owned()),
                "null" => element.is_null = value == "true",
                other if other.starts_with("xml") || other.contains(':') => {}
                other => return Err(error!(Malformed, "write the attribute `{other}` of <{name}> as an element")),
            }
        }
        Ok(element)
    }

    fn close(self) -> Result<(Option<String>, Tree)> {
        if self.children.is_empty() {
            return Ok((self.key, if self.is_null { Tree::Null } else { Tree::Text(self.text) }));
        }
        ensure!(self.text.trim().is_empty(), Malformed, "an element has both text and children");
        let children = self.children.into_iter();
        let tree = if children.as_slice().iter().all(|(key, _)| key.is_none()) {
            Tree::List(children.map(|(_, item)| item).collect())
        } else {
            Tree::Map(children.map(|(key, value)| (key.unwrap_or_else(|| ITEM.to_owned()), value)).collect())
        };
        Ok((self.key, tree))
    }
}

pub(super) fn read(text: &str) -> Result<Tree> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    read_document(&mut reader).map_err(|error| {
        let read = text.bytes().take(reader.buffer_position() as usize);
        error.within(format_args!("line {}", 1 + read.filter(|&byte| byte == b'\n').count()))
    })
}

fn read_document(reader: &mut Reader<&[u8]>) -> Result<Tree> {
    let (mut current, mut parents) = (Element::default(), Vec::new());
    loop {
        match reader.read_event().map_err(Error::malformed)? {
            Event::Start(start) => {
                ensure!(parents.len() <= MAX_DEPTH, TooLarge, "elements nest more than {MAX_DEPTH} deep");
                parents.push(std::mem::replace(&mut current, Element::open(&start)?));
            }
            Event::End(_) => {
                let parent = parents.pop().expect("the reader pairs end tags with start tags");
                let child = std::mem::replace(&mut current, parent).close()?;
                current.children.push(child);
            }
            Event::Text(text) => current.text += &text.xml10_content(),
            Event::CData(text) => current.text += &text.xml10_content(),
            Event::GeneralRef(name) => {
                current.text += &unescape(&format!("&{};", name.xml10_content())).map_err(Error::malformed)?;
            }
            Event::DocType(_) => return Err(error!(Unsupported, "document type declarations are refused")),
            Event::Eof => break,
            Event::Empty(_) | Event::Comment(_) | Event::Decl(_) | Event::PI(_) => {}
        }
    }
    ensure!(parents.is_empty(), Malformed, "the file ends inside an element");
    let is_whole = current.children.len() == 1 && current.text.trim().is_empty();
    ensure!(is_whole, Malformed, "expected one root element and nothing else");
    Ok(current.children.remove(0).1)
}
