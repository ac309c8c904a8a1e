//! The addresses of a binary's sections, and the read-only data in them.

use object::{BinaryFormat, Object, ObjectKind, ObjectSection, SectionIndex, SectionKind};

/// A binary as it would lie in memory. Without optimisation GCC records a constant's address and not its value, which
/// is then read from here.
pub struct Image<'a> {
    /// The address of each section, by its index.
    addresses: Vec<u64>,
    /// The address and the bytes of each read-only section, sorted by address.
    read_only: Vec<(u64, &'a [u8])>,
}

impl<'a> Image<'a> {
    pub fn new(file: &object::File<'a>) -> Self {
        // Every section of an ELF or COFF object starts at 0, so we place them one after another, as a linker would.
        let is_placed = file.kind() != ObjectKind::Relocatable || file.format() == BinaryFormat::MachO;
        let mut next_free = 0x1000_u64;
        let mut image = Self { addresses: Vec::new(), read_only: Vec::new() };
        for section in file.sections() {
            let address = if is_placed { section.address() } else { next_free };
            next_free = next_free.saturating_add(section.size());
            image.addresses.resize(section.index().0, 0);
            image.addresses.push(address);
            if section.kind() == SectionKind::ReadOnlyData
                && let Ok(data @ [_, ..]) = section.data()
            {
                image.read_only.push((address, data));
            }
        }
        image.read_only.sort_by_key(|&(address, _)| address);
        image
    }

    pub fn address(&self, section: SectionIndex) -> u64 {
        self.addresses.get(section.0).copied().unwrap_or(0)
    }

    pub fn read_only_bytes(&self, address: u64, size: u64) -> Option<&'a [u8]> {
        let index = self.read_only.partition_point(|&(start, _)| start <= address).checked_sub(1)?;
        let (start, data) = self.read_only[index];
        data.get(usize::try_from(address - start).ok()?..)?.get(..usize::try_from(size).ok()?)
    }
}
