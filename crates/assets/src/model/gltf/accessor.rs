//! Typed arrays in a file's buffers, checked once and then read in any order.

use std::array;
use std::borrow::Cow;
use std::ops::RangeInclusive;

use gltf_json::Index;
use gltf_json::accessor::ComponentType;
use gltf_json::buffer::View;

use super::{File, valid};
use crate::Result;

pub(super) struct Accessor<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component: ComponentType,
    is_normalised: bool,
    pub lanes: usize,
    pub count: usize,
}

impl File<'_> {
    pub(super) fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = self.get(index)?;
        let bytes = self.buffers.get(view.buffer.value());
        let bytes =
            bytes.and_then(|bytes| part(bytes, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0));
        bytes.ok_or_else(|| error!(Malformed, "buffer view {index} lies outside its buffer"))
    }

    /// An accessor that has `lanes` numbers in each of at least `least` elements.
    pub(super) fn accessor(
        &self,
        index: Index<gltf_json::Accessor>,
        lanes: RangeInclusive<usize>,
        least: usize,
    ) -> Result<Accessor<'_>> {
        let declared = self.get(index)?;
        let accessor = self.unpack(declared).map_err(|error| error.within(format_args!("accessor {index}")))?;
        let Accessor { lanes: found, count, .. } = accessor;
        ensure!(lanes.contains(&found), Malformed, "accessor {index} has {found} components, not {}", lanes.end());
        ensure!(count >= least, Malformed, "accessor {index} has {count} elements, where {least} are needed");
        Ok(accessor)
    }

    fn unpack(&self, declared: &gltf_json::Accessor) -> Result<Accessor<'_>> {
        let component = valid(declared.component_type, "component type")?.0;
        let (lanes, count) = (valid(declared.type_, "type")?.multiplicity(), declared.count.0);
        let offset = declared.byte_offset.map_or(0, |offset| offset.0);
        let mut accessor = match declared.buffer_view {
            Some(view) => self.elements(view, offset, component, lanes, count)?,
            None => {
                let room: usize = self.buffers.iter().map(|buffer| buffer.len()).sum();
                ensure!(count <= room as u64, TooLarge, "it has {count} elements and no data");
                let bytes = Cow::Owned(vec![0; component.size() * lanes]);
                Accessor { bytes, stride: 0, component, is_normalised: false, lanes, count: count as usize }
            }
        };
        accessor.is_normalised = declared.normalized;
        let Some(sparse) = &declared.sparse else { return Ok(accessor) };

        let (indices, values, changes) = (&sparse.indices, &sparse.values, sparse.count.0);
        let index_type = valid(indices.component_type, "component type")?.0;
        let indices = self.elements(indices.buffer_view, indices.byte_offset.0, index_type, 1, changes)?;
        let values = self.elements(values.buffer_view, values.byte_offset.0, component, lanes, changes)?;
        let size = component.size() * lanes;
        let mut dense: Vec<u8> = (0..accessor.count).flat_map(|index| accessor.element(index)).copied().collect();
        for (change, index) in indices.integers()?.into_iter().enumerate() {
            let element = dense.chunks_exact_mut(size).nth(index as usize);
            element
                .ok_or_else(|| error!(Malformed, "sparse index {index} is out of range"))?
                .copy_from_slice(values.element(change));
        }
        Ok(Accessor { bytes: dense.into(), stride: size, ..accessor })
    }

    fn elements(
        &self,
        view: Index<View>,
        offset: u64,
        component: ComponentType,
        lanes: usize,
        count: u64,
    ) -> Result<Accessor<'_>> {
        let size = component.size() * lanes;
        let stride = self.get(view)?.byte_stride.map_or(size, |stride| stride.0);
        ensure!(stride >= size, Malformed, "its elements have {size} bytes, and a stride of {stride}");
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride as u64).saturating_add(size as u64));
        let bytes = part(self.view(view)?, offset, length);
        let bytes = bytes.ok_or_else(|| error!(Malformed, "its {count} elements overrun buffer view {view}"))?;
        Ok(Accessor { bytes: bytes.into(), stride, component, is_normalised: false, lanes, count: count as usize })
    }
}

fn part(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?)
}

impl Accessor<'_> {
    /// Components that the accessor lacks are 1, as the alpha of a colour is.
    pub fn get<const N: usize>(&self, index: usize) -> [f32; N] {
        fn lanes<const N: usize, const SIZE: usize>(bytes: &[u8], value: impl Fn([u8; SIZE]) -> f32) -> [f32; N] {
            array::from_fn(|lane| bytes.as_chunks().0.get(lane).map_or(1.0, |&bytes| value(bytes)))
        }
        let bytes = self.element(index);
        let scale = |value: f32, most: f32| if self.is_normalised { (value / most).max(-1.0) } else { value };
        match self.component {
            ComponentType::F32 => lanes(bytes, f32::from_le_bytes),
            ComponentType::U32 => lanes(bytes, |bytes| u32::from_le_bytes(bytes) as f32),
            ComponentType::U16 => lanes(bytes, |bytes| scale(u16::from_le_bytes(bytes).into(), 65535.0)),
            ComponentType::I16 => lanes(bytes, |bytes| scale(i16::from_le_bytes(bytes).into(), 32767.0)),
            ComponentType::U8 => lanes(bytes, |[byte]| scale(byte.into(), 255.0)),
            ComponentType::I8 => lanes(bytes, |bytes| scale(i8::from_le_bytes(bytes).into(), 127.0)),
        }
    }

    pub fn integers(&self) -> Result<Vec<u32>> {
        let is_unsigned = matches!(self.component, ComponentType::U8 | ComponentType::U16 | ComponentType::U32);
        ensure!(is_unsigned, Malformed, "indices must be unsigned integers");
        let integer = |index| match *self.element(index) {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
            ref short => short.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)),
        };
        Ok((0..self.count).map(integer).collect())
    }

    fn element(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.component.size() * self.lanes]
    }
}
