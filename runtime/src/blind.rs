//! Compares one field of a shadow view's content. A test can make it ignore a field, to show that the field is needed.

#[cfg(test)]
thread_local! {
    pub(crate) static BLIND_TO: std::cell::Cell<&'static str> = const { std::cell::Cell::new("") };
}

#[inline]
pub(crate) fn differs<T: PartialEq>(_field: &str, one: &T, other: &T) -> bool {
    #[cfg(test)]
    if BLIND_TO.get() == _field {
        return false;
    }
    one != other
}
