//! Layout reflection beside the `spirv-reflect` crate, on one thread, on the modules that the crate accepts.
//!
//! Set `SHADERPACT_MODULES` to a folder to measure on its `.spv` files.

#[path = "../tests/modules/samples.rs"]
mod samples;
#[path = "../tests/modules/second_reader.rs"]
mod second_reader;

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use shaderpact_guard::module::Module;

fn main() {
    if let Some(path) = std::env::var_os(second_reader::MODULE) {
        return second_reader::serve(path.as_ref());
    }
    let accepted = samples::MODULES.iter().filter(|path| second_reader::ask(path, &[]).is_some());
    let modules: Vec<Vec<u8>> = accepted.map(|path| std::fs::read(path).expect("the module is readable")).collect();
    println!("spirv-reflect accepts {} of {} modules", modules.len(), samples::MODULES.len());

    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("reflect");
    group.throughput(Throughput::Elements(modules.len() as u64));
    let mut measure = |name, reflect: fn(&[u8])| {
        group.bench_function(name, |bencher| {
            bencher.iter(|| modules.iter().for_each(|bytes| reflect(black_box(bytes))))
        });
    };
    measure("shaderpact", |bytes| drop(black_box(Module::parse(bytes))));
    measure("spirv-reflect", |bytes| drop(black_box(second_reader::blocks(bytes))));
    // The C library's own work, without the copies that the crate makes to hand the layouts over.
    measure("spirv-reflect, load only", |bytes| drop(black_box(spirv_reflect::ShaderModule::load_u8_data(bytes))));
    group.finish();
    criterion.final_summary();
}
