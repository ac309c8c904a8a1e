//! The renderer's tests. Those under `planning` need no device; those under `drawing` fail without one. They run in
//! the crate's folder, and a picture that fails is saved in the system's temporary one.
//!
//! | Variable | Effect |
//! |---|---|
//! | `SHADERPACT_TEST_FRAMES` | The length of the random-edit runs and of the soak |
//! | `SHADERPACT_TEST_BLESS` | Rewrites the reference captures |
//! | `SHADERPACT_TEST_NO_VALIDATION` | Only for a run on a GPU whose machine lacks the validation layer |

mod drawing;
mod planning;
mod support;
