//! Calls of `limits!`, and the contracts that they read.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use shaderpact_contract::{Call, CallInputs, CallToken, Contract, Diagnostic, Files, Location, Source};
use syn::Lit;

use super::paths;

/// A call of `limits!`, and what it reads.
pub(crate) struct LimitsCall {
    pub location: Location,
    /// The headers, by their names in the project.
    pub headers: Vec<PathBuf>,
    pub defines: Vec<(String, String)>,
    /// As much of the contract as could be read. The macro reports any errors in the headers itself.
    pub contract: Contract,
}

/// The arguments of a call, unless the macro refuses them.
pub(super) fn parse(arguments: TokenStream) -> Option<Call> {
    Call::parse(&call_tokens(arguments), ()).ok()
}

fn call_tokens(stream: TokenStream) -> Vec<CallToken<()>> {
    let convert = |token: TokenTree| match token {
        TokenTree::Group(group) => {
            let open = if group.delimiter() == Delimiter::Parenthesis { '(' } else { '[' };
            CallToken::Group(open, call_tokens(group.stream()), ())
        }
        TokenTree::Literal(ref literal) => match Lit::new(literal.clone()) {
            Lit::Str(text) => CallToken::Text(text.value(), ()),
            _ => CallToken::Word(token.to_string(), ()),
        },
        _ => CallToken::Word(token.to_string(), ()),
    };
    stream.into_iter().map(convert).collect()
}

impl LimitsCall {
    /// Reads the contract of a call in the package whose folder is `package`.
    pub(super) fn new(call: &Call, location: Location, package: &Path, files: &dyn Files) -> Self {
        let inputs = inputs(call, package, files).unwrap_or_default();
        let contract = read(&inputs, files).0;
        Self { location, headers: inputs.headers, defines: inputs.defines, contract }
    }
}

/// The macro's expansion in the package whose folder is `package`, or its first error.
pub(super) fn expand(call: &Call, package: &Path, files: &dyn Files) -> Result<String, Diagnostic> {
    let (contract, diagnostics) = read(&inputs(call, package, files)?, files);
    diagnostics.into_iter().next().map_or_else(|| Ok(call.style.rust_for_macro(&contract)), Err)
}

fn inputs(call: &Call, package: &Path, files: &dyn Files) -> Result<CallInputs, Diagnostic> {
    call.inputs(package, files, &|folder, name| paths::join(files, folder, name))
}

fn read(inputs: &CallInputs, files: &dyn Files) -> (Contract, Vec<Diagnostic>) {
    let (sender, requests) = mpsc::channel();
    thread::scope(|scope| {
        let loading = scope.spawn(move || inputs.load(Arc::new(FilesProxy(sender))));
        requests.into_iter().for_each(|request| request(files));
        loading.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
    })
}

type Request = Box<dyn FnOnce(&dyn Files) + Send>;

/// Forwards requests to a borrowed [`Files`] on another thread. The contract's reader needs an `Arc<dyn Files>`, which
/// cannot hold a borrow.
struct FilesProxy(mpsc::Sender<Request>);

impl FilesProxy {
    fn forward<T: Send + 'static>(&self, path: &Path, operation: fn(&dyn Files, &Path) -> T) -> T {
        let (sender, answer) = mpsc::channel();
        let path = path.to_owned();
        _ = self.0.send(Box::new(move |files| _ = sender.send(operation(files, &path))));
        answer.recv().expect("requests are answered until the relay is dropped")
    }
}

impl Files for FilesProxy {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        self.forward(path, |files, path| files.read(path))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.forward(path, |files, path| files.identity(path))
    }
}
