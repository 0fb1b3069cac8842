//! Tests that need no download and no server. One binary, because linking is slow.

mod crds;
