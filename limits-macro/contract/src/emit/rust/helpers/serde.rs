// Each helper is stored as the plain value that it stands for.
impl ::serde::Serialize for Bool32 {
    fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de> ::serde::Deserialize<'de> for Bool32 {
    fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <bool>::deserialize(deserializer).map(Self::from)
    }
}

impl ::serde::Serialize for Half {
    fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de> ::serde::Deserialize<'de> for Half {
    fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <f32>::deserialize(deserializer).map(Self::from)
    }
}

impl<T: Copy, const P: usize> ::serde::Serialize for Padded<T, P>
where
    T: ::serde::Serialize,
{
    fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de, T: Copy, const P: usize> ::serde::Deserialize<'de> for Padded<T, P>
where
    T: ::serde::Deserialize<'de>,
{
    fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <T>::deserialize(deserializer).map(Self::from)
    }
}

impl<T: Copy, const C: usize, const R: usize, const P: usize> ::serde::Serialize for ColumnMajor<T, C, R, P>
where
    [[T; R]; C]: ::serde::Serialize,
{
    fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.columns().serialize(serializer)
    }
}

impl<'de, T: Copy, const C: usize, const R: usize, const P: usize> ::serde::Deserialize<'de> for ColumnMajor<T, C, R, P>
where
    [[T; R]; C]: ::serde::Deserialize<'de>,
{
    fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <[[T; R]; C]>::deserialize(deserializer).map(Self::from)
    }
}

impl<T: Copy, const C: usize, const R: usize, const P: usize> ::serde::Serialize for RowMajor<T, C, R, P>
where
    [[T; R]; C]: ::serde::Serialize,
{
    fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.columns().serialize(serializer)
    }
}

impl<'de, T: Copy, const C: usize, const R: usize, const P: usize> ::serde::Deserialize<'de> for RowMajor<T, C, R, P>
where
    [[T; R]; C]: ::serde::Deserialize<'de>,
{
    fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <[[T; R]; C]>::deserialize(deserializer).map(Self::from)
    }
}

/// serde has no implementation for an array of more than 32 elements.
pub(super) mod long_array {
    use ::core::marker::PhantomData;

    use ::serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};
    use ::serde::ser::{Serialize, SerializeTuple, Serializer};

    pub fn serialize<S: Serializer, T: Serialize, const N: usize>(array: &[T; N], to: S) -> Result<S::Ok, S::Error> {
        let mut tuple = to.serialize_tuple(N)?;
        array.iter().try_for_each(|element| tuple.serialize_element(element))?;
        tuple.end()
    }

    pub fn deserialize<'de, D, T, const N: usize>(from: D) -> Result<[T; N], D::Error>
    where
        D: Deserializer<'de>,
        T: Deserialize<'de> + Copy,
    {
        from.deserialize_tuple(N, Elements(PhantomData))
    }

    struct Elements<T, const N: usize>(PhantomData<T>);

    impl<'de, T: Deserialize<'de> + Copy, const N: usize> Visitor<'de> for Elements<T, N> {
        type Value = [T; N];

        fn expecting(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            write!(f, "an array of length {N}")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<[T; N], A::Error> {
            let mut next = |index| elements.next_element()?.ok_or_else(|| A::Error::invalid_length(index, &self));
            let mut array = [next(0)?; N];
            for (index, element) in array.iter_mut().enumerate().skip(1) {
                *element = next(index)?;
            }
            Ok(array)
        }
    }
}
