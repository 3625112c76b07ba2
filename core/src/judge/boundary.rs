//! What a sandbox must enforce.
