//! Limpet2D capi.
