//! Limpet2D benches.
