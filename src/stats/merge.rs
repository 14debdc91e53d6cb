//! Summaries that combine.

/// A summary of some values that can take in the summary of later ones.
pub trait Merge {
    fn merge(&mut self, later: &Self);
}

impl Merge for () {
    fn merge(&mut self, (): &Self) {}
}

/// Counts add.
impl Merge for u64 {
    fn merge(&mut self, later: &Self) {
        *self += later;
    }
}

/// Summaries side by side merge one by one. An empty list is the summary of nothing.
impl<T: Merge + Clone> Merge for Vec<T> {
    fn merge(&mut self, later: &Self) {
        self.iter_mut().zip(later).for_each(|(earlier, later)| earlier.merge(later));
        self.extend_from_slice(later.get(self.len()..).unwrap_or_default());
    }
}

/// Implements [`Merge`] for a struct, field by field.
#[macro_export]
macro_rules! merge_fields {
    ($type:ty: $($field:ident),+) => {
        impl $crate::stats::Merge for $type {
            fn merge(&mut self, later: &Self) {
                let Self { $($field),+ } = self;
                $($crate::stats::Merge::merge($field, &later.$field);)+
            }
        }
    };
}

/// The first `N` items, such as the marks of a scatter plot.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct First<T, const N: usize>(pub Vec<T>);

impl<T, const N: usize> Default for First<T, N> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, const N: usize> FromIterator<T> for First<T, N> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().take(N).collect())
    }
}

impl<T: Clone, const N: usize> Merge for First<T, N> {
    fn merge(&mut self, later: &Self) {
        self.0.extend(later.0.iter().take(N.saturating_sub(self.0.len())).cloned());
    }
}
