#!/bin/sh
# Lets rustdoc alone use unstable flags. Setting this for Cargo would rebuild the dependencies.
RUSTC_BOOTSTRAP=1 exec rustdoc "$@"
