shaderpact_macro::limits!();
shaderpact_macro::limits!("a.glsl", glam);
shaderpact_macro::limits!("a.glsl", include = [shaders]);
shaderpact_macro::limits!("a.glsl", defines = { A: 1 });

fn main() {}
