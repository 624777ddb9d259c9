use hecs::Entity;
use limpet2d_core::BodyKind;

/// Which shapes a query sees. By default, every solid one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueryFilter {
    /// The layers that it sees.
    pub mask: u32,
    /// A body that it does not see, such as the one that asks.
    pub exclude: Option<Entity>,
    /// Whether it sees sensors too.
    pub sensors: bool,
    /// Sees only bodies of this kind.
    pub kind: Option<BodyKind>,
    /// Whether it sees a one-way shape only from outside, on its solid side, as a body would meet it.
    pub one_way: bool,
}

impl Default for QueryFilter {
    fn default() -> Self {
        Self { mask: u32::MAX, exclude: None, sensors: false, kind: None, one_way: false }
    }
}

impl QueryFilter {
    /// Sets [`mask`](Self::mask).
    #[must_use]
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Sets [`exclude`](Self::exclude).
    #[must_use]
    pub fn excluding(self, body: Entity) -> Self {
        Self { exclude: Some(body), ..self }
    }

    /// Turns on [`sensors`](Self::sensors).
    #[must_use]
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Turns on [`one_way`](Self::one_way).
    #[must_use]
    pub fn honouring_one_way(self) -> Self {
        Self { one_way: true, ..self }
    }

    /// Sets [`kind`](Self::kind).
    #[must_use]
    pub fn only(self, kind: BodyKind) -> Self {
        Self { kind: Some(kind), ..self }
    }
}
