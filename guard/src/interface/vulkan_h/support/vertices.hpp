template <class T, class = void> inline constexpr bool hasLength = false;
template <class T> inline constexpr bool hasLength<T, std::void_t<std::integral_constant<int, T::length()>>> = true;
template <class T, class = void> inline constexpr bool hasValueType = false;
template <class T> inline constexpr bool hasValueType<T, std::void_t<typename T::value_type>> = true;
template <class T, class = void> inline constexpr bool hasX = false;
template <class T> inline constexpr bool hasX<T, std::void_t<decltype(T::x)>> = true;

/// The numbers that a member of a vertex holds: their type, and how many they are.
///
/// It knows numbers, enums, arrays, `std::array`, GLM's types and structs that start with `x`. Specialize it for others.
template <class T, class = void> struct Components {
    using Scalar = T;
    static constexpr std::size_t count = 1;
};

template <class Part, std::size_t Parts> struct Repeated {
    using Scalar = typename Components<Part>::Scalar;
    static constexpr std::size_t count = Components<Part>::count * Parts;
};

template <class T> struct Components<T, std::enable_if_t<std::is_enum_v<T>>> : Components<std::underlying_type_t<T>> {};
template <class T, std::size_t N> struct Components<T[N]> : Repeated<T, N> {};
// A padded vector of GLM has more bytes than components, so it is asked for its length.
template <class T>
struct Components<T, std::enable_if_t<hasLength<T>>> : Repeated<std::decay_t<decltype(std::declval<T>()[0])>, T::length()> {};
template <class T>
struct Components<T, std::enable_if_t<!hasLength<T> && hasValueType<T> && std::is_trivially_copyable_v<T>>>
    : Repeated<typename T::value_type, sizeof(T) / sizeof(typename T::value_type)> {};
template <class T>
struct Components<T, std::enable_if_t<!hasLength<T> && !hasValueType<T> && hasX<T>>>
    : Repeated<decltype(T::x), sizeof(T) / sizeof(T::x)> {};

/// Whether a member holds `count` of `Scalar`. Narrow ones may come packed in words, as `packSnorm2x16` leaves them.
template <class Member, class Scalar> constexpr bool holds(std::size_t count) {
    using Own = Components<std::remove_cv_t<Member>>;
    using Given = typename Own::Scalar;
    const bool isPacked = sizeof(Scalar) < 4 && std::is_same_v<Given, uint32_t> && Own::count * 4 == count * sizeof(Scalar);
    const bool isSameKind = std::is_arithmetic_v<Given> && sizeof(Given) == sizeof(Scalar)
        && std::is_floating_point_v<Given> == std::is_floating_point_v<Scalar>
        && std::is_signed_v<Given> == std::is_signed_v<Scalar>;
    return isPacked || (isSameKind && Own::count == count);
}

/// How the pipeline `P` reads its vertex buffers. It is made by `P::vertexInput`.
template <class P> struct VertexInput {
    std::array<VkVertexInputBindingDescription, P::kVertexBuffers> bindings;
    std::array<VkVertexInputAttributeDescription, P::kVertexLocations> attributes;

    /// It points into this object.
    constexpr VkPipelineVertexInputStateCreateInfo state() const& {
        return {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, uint32_t(bindings.size()),
            bindings.data(), uint32_t(attributes.size()), attributes.data()};
    }
    void state() const&& = delete;
};
