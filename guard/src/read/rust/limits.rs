//! Calls of `limits!`, and the contracts that they read.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;

use proc_macro2::TokenTree;
use shaderpact_contract::{Contract, Diagnostic, Files, Location, Options, Source};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitStr, Token, braced, bracketed};

use super::paths;

/// A call of `limits!`, and what it reads.
pub(crate) struct LimitsCall {
    pub location: Location,
    /// By their names in the project.
    pub headers: Vec<PathBuf>,
    pub defines: Vec<(String, String)>,
    /// All that the headers' faults leave intact. The macro reports those itself.
    pub contract: Contract,
}

/// The arguments of a call. Paths start from the folder of `Cargo.toml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct LimitsArguments {
    pub headers: Vec<String>,
    pub include: Vec<String>,
    pub defines: Vec<(String, String)>,
    pub plain_arrays: bool,
}

impl Parse for LimitsArguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut this = Self::default();
        while !input.is_empty() {
            let list;
            if input.peek(LitStr) {
                this.headers.push(string(input)?);
            } else {
                match &*input.parse::<Ident>()?.to_string() {
                    "plain_arrays" => this.plain_arrays = true,
                    "include" => {
                        input.parse::<Token![=]>()?;
                        bracketed!(list in input);
                        this.include.extend(list.parse_terminated(string, Token![,])?);
                    }
                    "defines" => {
                        input.parse::<Token![=]>()?;
                        braced!(list in input);
                        this.defines.extend(list.parse_terminated(define, Token![,])?);
                    }
                    _ => return Err(input.error("this is no option of `limits!`")),
                }
            }
            input.parse::<Option<Token![,]>>()?;
        }
        if this.headers.is_empty() { Err(input.error("expected the path of a header")) } else { Ok(this) }
    }
}

fn string(input: ParseStream) -> syn::Result<String> {
    Ok(input.parse::<LitStr>()?.value())
}

/// `NAME`, `NAME = 4` or `NAME = "any GLSL"`.
fn define(input: ParseStream) -> syn::Result<(String, String)> {
    let name = Ident::parse_any(input)?.unraw().to_string();
    let value = match input.parse::<Option<Token![=]>>()? {
        None => "1".to_owned(),
        Some(_) if input.peek(LitStr) => string(input)?,
        Some(_) => {
            let sign = input.parse::<Option<Token![-]>>()?.map_or("", |_| "-");
            format!("{sign}{}", input.parse::<TokenTree>()?)
        }
    };
    Ok((name, value))
}

impl LimitsArguments {
    pub fn call(&self, location: Location, package: &Path, files: &dyn Files) -> LimitsCall {
        let headers = in_package(&self.headers, package, files);
        LimitsCall { location, headers, defines: self.defines.clone(), contract: self.load(package, files).0 }
    }

    /// Reads the headers as the macro would in the package of that folder.
    pub fn load(&self, package: &Path, files: &dyn Files) -> (Contract, Vec<Diagnostic>) {
        let headers = in_package(&self.headers, package, files);
        let (sender, requests) = mpsc::channel();
        let options = Options {
            include_dirs: in_package(&self.include, package, files),
            defines: self.defines.clone(),
            files: Arc::new(Relay(sender)),
            ..Options::default()
        };
        thread::scope(|scope| {
            let loading = scope.spawn(move || Contract::load(&headers, &options));
            requests.into_iter().for_each(|request| request(files));
            loading.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
        })
    }
}

fn in_package(names: &[String], package: &Path, files: &dyn Files) -> Vec<PathBuf> {
    names.iter().map(|name| paths::join(files, package, name)).collect()
}

type Request = Box<dyn FnOnce(&dyn Files) + Send>;

/// Passes requests on to files that are only borrowed, since [`Options`] must own its files.
struct Relay(mpsc::Sender<Request>);

impl Relay {
    fn ask<T: Send + 'static>(&self, path: &Path, question: fn(&dyn Files, &Path) -> T) -> T {
        let (sender, answer) = mpsc::channel();
        let path = path.to_owned();
        _ = self.0.send(Box::new(move |files| _ = sender.send(question(files, &path))));
        answer.recv().expect("requests are answered until the relay is dropped")
    }
}

impl Files for Relay {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        self.ask(path, |files, path| files.read(path))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.ask(path, |files, path| files.identity(path))
    }
}
