//! Why hosting, joining or fetching failed.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("that is not an invite: {0}")]
    Invite(&'static str),
    #[error("the host at {address} is unreachable: {cause}")]
    Unreachable { address: String, cause: String },
    #[error("the host at {address} cannot be trusted: {cause}")]
    Untrusted { address: String, cause: String },
    #[error(transparent)]
    Rebuffed(#[from] farscroll_table::Rebuff),
    #[error("the host sent what this Farscroll cannot read ({0}); it may be the wrong version")]
    Garbled(String),
    #[error("cannot host: {0}")]
    Hosting(String),
    #[error("{url}: {cause}")]
    Web { url: String, cause: String },
}
