//! Why the command stops, and the exit status that says so.

use std::fmt::Display;

#[derive(Debug)]
pub struct Failure {
    pub message: String,
    pub status: u8,
}

impl Failure {
    /// The arguments or the scene are at fault. The status is the one that clap gives.
    pub fn refused(message: impl Display) -> Self {
        Self { message: message.to_string(), status: 2 }
    }

    /// Drawing or saving went wrong.
    pub fn failed(message: impl Display) -> Self {
        Self { message: message.to_string(), status: 1 }
    }
}

impl From<shaderpact_runtime::Error> for Failure {
    fn from(error: shaderpact_runtime::Error) -> Self {
        Self::failed(error)
    }
}
