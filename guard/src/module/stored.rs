//! How the contract crate's types are written to the cache. That crate has no dependencies, so it cannot say.

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Matrix, MatrixOrder, Scalar};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Scalar")]
pub(super) enum StoredScalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "MatrixOrder")]
enum StoredOrder {
    ColumnMajor,
    RowMajor,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Matrix")]
pub(super) struct StoredMatrix {
    #[serde(with = "StoredScalar")]
    scalar: Scalar,
    columns: u32,
    rows: u32,
    #[serde(with = "StoredOrder")]
    order: MatrixOrder,
    stride: u32,
}
