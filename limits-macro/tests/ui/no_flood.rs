mod contract {
    shaderpact_macro::limits!("undefined.glsl");
}

use contract::*;

fn main() {
    let item: ItemsElement = Item { values: [glam::Vec4::ONE; as_usize::COUNT], ..Default::default() };
    assert_eq!(bytemuck::bytes_of(&item).len(), Items::size_for(BIT as usize));
}
