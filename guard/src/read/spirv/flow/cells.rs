//! The values of the local and private variables at one point of a program. Each variable is one cell.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use super::graph::{FALSE, Id};

const PAGE_SIZE: usize = 128;

/// A copy-on-write vector, whose copies share the pages that they have not changed. Every branch takes a copy, and a
/// long function has about as many variables as branches, so plain copies would take quadratic time.
#[derive(Clone, Default)]
pub(super) struct Cells {
    pages: Vec<Rc<[Id; PAGE_SIZE]>>,
    len: usize,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of pages, which measures the cost of a copy.
    pub fn pages(&self) -> usize {
        self.pages.len()
    }

    pub fn get(&self, cell: usize) -> Option<Id> {
        (cell < self.len).then(|| self[cell])
    }

    /// Adds a cell, and returns its index.
    pub fn push(&mut self, value: Id) -> usize {
        let cell = self.len;
        self.len += 1;
        self.pages.resize_with(self.len.div_ceil(PAGE_SIZE), || Rc::new([FALSE; PAGE_SIZE]));
        self[cell] = value;
        cell
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.pages.truncate(self.len.div_ceil(PAGE_SIZE));
    }

    /// The cells that both have, and in which they hold different values.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let pages = self.pages.iter().zip(&other.pages).enumerate().filter(|(_, (a, b))| !Rc::ptr_eq(a, b));
        let cells = pages.flat_map(|(page, _)| page * PAGE_SIZE..self.len.min(other.len).min((page + 1) * PAGE_SIZE));
        cells.filter(|&cell| self[cell] != other[cell])
    }
}

impl Index<usize> for Cells {
    type Output = Id;

    fn index(&self, cell: usize) -> &Id {
        &self.pages[cell / PAGE_SIZE][cell % PAGE_SIZE]
    }
}

impl IndexMut<usize> for Cells {
    fn index_mut(&mut self, cell: usize) -> &mut Id {
        &mut Rc::make_mut(&mut self.pages[cell / PAGE_SIZE])[cell % PAGE_SIZE]
    }
}
