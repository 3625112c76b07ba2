//! What may be kept of an action in a log or a grant.
