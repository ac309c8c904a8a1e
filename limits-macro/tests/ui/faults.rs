mod assertion {
    shaderpact_macro::limits!("assertion.glsl");
}

mod specialization {
    shaderpact_macro::limits!("specialization.glsl");
}

mod included {
    shaderpact_macro::limits!("includer.glsl");
}

fn main() {}
