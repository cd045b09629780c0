// What the resolver knows of the standard library, which is seldom in the tree: the names that lead from one of the
// tree's types to another. These are our own declarations, and only as exact as that needs.

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, intptr_t, intmax_t, ptrdiff_t, ssize_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t, uintptr_t, uintmax_t, size_t;

namespace std {

using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::intptr_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uintptr_t;
typedef unsigned long size_t;
typedef long ptrdiff_t;
typedef decltype(nullptr) nullptr_t;

// Traits

template <class T, T V> struct integral_constant { static constexpr T value = V; using type = integral_constant; };
template <bool V> using bool_constant = integral_constant<bool, V>;
using true_type = integral_constant<bool, true>;
using false_type = integral_constant<bool, false>;
template <class...> using void_t = void;

template <bool, class T, class F> struct conditional;
template <class T, class F> struct conditional<true, T, F> { using type = T; };
template <class T, class F> struct conditional<false, T, F> { using type = F; };
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;
template <bool, class T = void> struct enable_if { using type = T; };
template <class T> struct enable_if<false, T> {};
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;

#define TRANSFORM(name) \
  template <class T> struct name { using type = T; }; \
  template <class T> using name##_t = typename name<T>::type;
TRANSFORM(type_identity) TRANSFORM(remove_const) TRANSFORM(remove_cv) TRANSFORM(remove_reference)
TRANSFORM(remove_pointer) TRANSFORM(decay) TRANSFORM(remove_cvref)
#undef TRANSFORM
template <class T> struct remove_const<const T> { using type = T; };
template <class T> struct remove_cv<const T> { using type = T; };
template <class T> struct remove_reference<T &> { using type = T; };
template <class T> struct remove_reference<T &&> { using type = T; };
template <class T> struct remove_pointer<T *> { using type = T; };
template <class T> struct remove_pointer<T *const> { using type = T; };
template <class T> struct decay<const T> { using type = T; };
template <class T> struct decay<T &> : decay<T> {};
template <class T> struct decay<T &&> : decay<T> {};
template <class T> struct remove_cvref<const T> { using type = T; };
template <class T> struct remove_cvref<T &> : remove_cv<T> {};
template <class T> struct remove_cvref<T &&> : remove_cv<T> {};
template <class T> struct add_const { using type = const T; };
template <class T> struct add_pointer { using type = remove_reference_t<T> *; };
template <class T> struct add_lvalue_reference { using type = T &; };
template <class T> using add_const_t = const T;
template <class T> using add_pointer_t = remove_reference_t<T> *;
template <class T> using add_lvalue_reference_t = T &;

#define TRAIT(name, holds) \
  template <class T> struct name : bool_constant<holds> {}; \
  template <class T> constexpr bool name##_v = name<T>::value;
TRAIT(is_const, __is_const(T)) TRAIT(is_pointer, __is_pointer(T)) TRAIT(is_reference, __is_reference(T))
TRAIT(is_class, __is_class(T)) TRAIT(is_enum, __is_enum(T)) TRAIT(is_integral, __is_integral(T))
TRAIT(is_trivially_copyable, __is_trivially_copyable(T))
TRAIT(is_trivially_copy_constructible, __is_trivially_copyable(T))
TRAIT(is_trivially_move_constructible, __is_trivially_copyable(T))
TRAIT(is_trivially_copy_assignable, __is_trivially_copyable(T))
TRAIT(is_trivially_move_assignable, __is_trivially_copyable(T))
TRAIT(is_trivially_destructible, __is_trivially_copyable(T))
TRAIT(is_copy_constructible, __is_copyable(T)) TRAIT(is_move_constructible, __is_copyable(T))
#undef TRAIT
template <class T, class U> struct is_same : bool_constant<__is_same(T, U)> {};
template <class B, class D> struct is_base_of : bool_constant<__is_base_of(B, D)> {};
template <class T, class U> constexpr bool is_same_v = __is_same(T, U);
template <class B, class D> constexpr bool is_base_of_v = __is_base_of(B, D);

// Utilities

template <class T> T &&declval();
template <class T> remove_reference_t<T> &&move(T &&);
template <class I, class O> O move(I, I, O);
template <class T> T &&forward(remove_reference_t<T> &);
template <class T> const T &as_const(T &);
template <class T> T *addressof(T &);
template <class T, class U> T exchange(T &, U &&);
template <class T> void swap(T &, T &);
template <class T = void> struct less {};
template <class T = void> struct greater {};
template <class T = void> struct equal_to {};
template <class T> struct hash {};
template <class T> struct numeric_limits { static T min(); static T max(); static T lowest(); };
template <class T> class initializer_list { const T *begin() const; const T *end() const; size_t size() const; };
template <class T> class reference_wrapper { reference_wrapper(T &); T &get() const; operator T &() const; };
template <class T> reference_wrapper<T> ref(T &);
template <class T> class atomic { T load(...) const; void store(...); operator T() const; };

template <class A, class B> struct pair {
  using first_type = A;
  using second_type = B;
  A first;
  B second;
  template <class C, class D> pair(const pair<C, D> &);
};
template <class A, class B> pair<A, B> make_pair(A, B);

template <class... Ts> class tuple {};
template <class... Ts> tuple<decay_t<Ts>...> make_tuple(Ts...);
template <class... Ts> tuple<Ts &...> tie(Ts &...);
template <size_t I, class T> struct tuple_element;
template <class T, class... Ts> struct tuple_element<0, tuple<T, Ts...>> { using type = T; };
template <class A, class T, class... Ts> struct tuple_element<1, tuple<A, T, Ts...>> { using type = T; };
template <class A, class B, class T, class... Ts> struct tuple_element<2, tuple<A, B, T, Ts...>> { using type = T; };
template <class A, class B, class C, class T, class... Ts>
struct tuple_element<3, tuple<A, B, C, T, Ts...>> { using type = T; };
template <size_t I, class T> using tuple_element_t = typename tuple_element<I, T>::type;
template <size_t I, class... Ts> tuple_element_t<I, tuple<Ts...>> &get(const tuple<Ts...> &);
template <size_t I, class A, class B> tuple_element_t<I, tuple<A, B>> &get(const pair<A, B> &);

template <class... Ts> class variant { template <class T> variant(T &&); size_t index() const; };
template <class T, class... Ts> T &get(const variant<Ts...> &);
template <class T, class V> T *get_if(V *);

struct nullopt_t {};
constexpr nullopt_t nullopt;
template <class T> class optional {
  optional(nullopt_t);
  optional(const T &);
  T *operator->();
  const T *operator->() const;
  T &operator*();
  const T &operator*() const;
  T &value();
  const T &value() const;
  template <class U> T value_or(U &&) const;
  template <class... Args> T &emplace(Args &&...);
  bool has_value() const;
  void reset();
};
template <class T> optional<T> make_optional(T);

template <class> class function;
template <class R, class... Args> class function<R(Args...)> {
  template <class F> function(F);
  R operator()(...) const;
};

// Pointers

template <class T> struct default_delete {};
#define POINTER(name) \
  name(nullptr_t); \
  using element_type = T; \
  T *operator->() const; \
  T &operator*() const; \
  T *get() const; \
  void reset(...);
template <class T, class Deleter = default_delete<T>> class unique_ptr {
  POINTER(unique_ptr)
  template <class U, class D> unique_ptr(unique_ptr<U, D> &&);
  T *release();
};
template <class T, class Deleter> class unique_ptr<T[], Deleter> { T &operator[](size_t) const; T *get() const; };
template <class T> class shared_ptr {
  POINTER(shared_ptr)
  template <class U> shared_ptr(const shared_ptr<U> &);
};
#undef POINTER
template <class T> class weak_ptr { shared_ptr<T> lock() const; };
template <class T, class... Args> unique_ptr<T> make_unique(Args &&...);
template <class T, class... Args> shared_ptr<T> make_shared(Args &&...);
template <class T, class U> shared_ptr<T> static_pointer_cast(const U &);

// Iterators and algorithms

template <class I> struct iterator_traits {
  using value_type = typename I::value_type;
  using reference = typename I::reference;
  using pointer = typename I::pointer;
  using difference_type = ptrdiff_t;
};
template <class T> struct iterator_traits<T *> {
  using value_type = remove_cv_t<T>;
  using reference = T &;
  using pointer = T *;
  using difference_type = ptrdiff_t;
};
template <class I> class reverse_iterator {
  using reference = decltype(*declval<I &>());
  using value_type = decay_t<reference>;
  using pointer = remove_reference_t<reference> *;
  reference operator*() const;
  pointer operator->() const;
  reverse_iterator operator+(ptrdiff_t) const;
  reverse_iterator operator-(ptrdiff_t) const;
  I base() const;
};
template <class I> reverse_iterator<I> make_reverse_iterator(I);

#define RANGE_ACCESS(name) \
  template <class C> auto name(C &c) -> decltype(c.name()); \
  template <class T, size_t N> T *name(T (&)[N]);
RANGE_ACCESS(begin) RANGE_ACCESS(end) RANGE_ACCESS(rbegin) RANGE_ACCESS(rend)
#undef RANGE_ACCESS
template <class C> size_t size(const C &);
template <class I> ptrdiff_t distance(I, I);
#define GIVES_ITERATOR(name) template <class I> I name(I, ...);
GIVES_ITERATOR(next) GIVES_ITERATOR(prev) GIVES_ITERATOR(find) GIVES_ITERATOR(find_if) GIVES_ITERATOR(find_if_not)
GIVES_ITERATOR(lower_bound) GIVES_ITERATOR(upper_bound) GIVES_ITERATOR(partition_point) GIVES_ITERATOR(unique)
GIVES_ITERATOR(min_element) GIVES_ITERATOR(max_element) GIVES_ITERATOR(remove_if) GIVES_ITERATOR(partition)
#undef GIVES_ITERATOR
template <class T> const T &min(const T &, const T &, ...);
template <class T> const T &max(const T &, const T &, ...);

// Containers. Their iterators are described as pointers.

#define CONTAINER(element) \
  using value_type = element; \
  using size_type = size_t; \
  using iterator = value_type *; \
  using const_iterator = const value_type *; \
  using reverse_iterator = std::reverse_iterator<iterator>; \
  using const_reverse_iterator = std::reverse_iterator<const_iterator>; \
  using reference = value_type &; \
  using const_reference = const value_type &; \
  iterator begin(); const_iterator begin() const; const_iterator cbegin() const; \
  iterator end(); const_iterator end() const; const_iterator cend() const; \
  reverse_iterator rbegin(); const_reverse_iterator rbegin() const; \
  reverse_iterator rend(); const_reverse_iterator rend() const; \
  iterator erase(...); \
  size_t size() const; bool empty() const; void clear(); void swap(...);
#define SEQUENCE(element) \
  CONTAINER(element) \
  reference operator[](size_t); const_reference operator[](size_t) const; \
  reference at(size_t); const_reference at(size_t) const; \
  reference front(); const_reference front() const; \
  reference back(); const_reference back() const; \
  value_type *data(); const value_type *data() const; \
  reference emplace_back(...); reference emplace_front(...); iterator emplace(...); iterator insert(...); \
  void push_back(...); void push_front(...); void pop_back(); void pop_front(); \
  void reserve(size_t); void resize(...); void assign(...);
#define LOOKUP(element, inserted) \
  CONTAINER(element) \
  iterator find(...); const_iterator find(...) const; \
  iterator lower_bound(...); const_iterator lower_bound(...) const; \
  iterator upper_bound(...); const_iterator upper_bound(...) const; \
  pair<iterator, iterator> equal_range(...); \
  inserted insert(...); inserted emplace(...); \
  size_t count(...) const;
#define SET(name) \
  template <class K, class... Options> class name { \
    using Inserted = pair<const K *, bool>; \
    LOOKUP(const K, Inserted) \
  };
#define MAP(name, inserted) \
  template <class K, class V, class... Options> class name { \
    using Entry = pair<const K, V>; \
    using Inserted = pair<Entry *, bool>; \
    using key_type = K; \
    using mapped_type = V; \
    LOOKUP(Entry, inserted) \
    V &operator[](const K &); \
    V &at(const K &); const V &at(const K &) const; \
    Inserted try_emplace(...); Inserted insert_or_assign(...); \
  };
#define ADAPTOR(name) \
  template <class T, class... Options> class name { \
    T &top(); T &front(); T &back(); \
    void push(...); void emplace(...); void pop(); size_t size() const; bool empty() const; \
  };
template <class T, class... Options> class vector { SEQUENCE(T) };
template <class T, class... Options> class deque { SEQUENCE(T) };
template <class T, class... Options> class list { SEQUENCE(T) };
template <class T, class... Options> class forward_list { SEQUENCE(T) };
template <class T, size_t N> struct array { SEQUENCE(T) };
template <class T, class... Options> class span { SEQUENCE(T) };
SET(set) SET(multiset) SET(unordered_set)
MAP(map, Inserted) MAP(unordered_map, Inserted) MAP(multimap, iterator) MAP(unordered_multimap, iterator)
ADAPTOR(stack) ADAPTOR(queue) ADAPTOR(priority_queue)

template <class C> class basic_string_view { SEQUENCE(const C) basic_string_view(const C *); };
template <class C> class basic_string {
  SEQUENCE(C)
  basic_string(const C *);
  operator basic_string_view<C>() const;
  const C *c_str() const;
  size_t length() const;
  size_t find(...) const;
  basic_string substr(...) const;
  basic_string &append(...);
  template <class T> basic_string operator+(const T &) const;
};
#undef CONTAINER
#undef SEQUENCE
#undef LOOKUP
#undef SET
#undef MAP
#undef ADAPTOR
using string = basic_string<char>;
using string_view = basic_string_view<char>;
template <class C> basic_string<C> operator+(const C *, const basic_string<C> &);
template <class T> string to_string(T);

class error_code { string message() const; int value() const; };

} // namespace std

// What some of LLVM's own templates return, where their definitions rest on more traits than the resolver follows.
namespace __models {

template <class T> struct range { T operator*() const; range begin() const; };
template <class R> using element = decltype(*std::begin(std::declval<R &>()));

template <class... Rs> range<llvm::detail::enumerator_result<size_t, element<Rs>...>> enumerate(Rs &&...);
template <class... Rs> range<std::tuple<element<Rs>...>> zip(Rs &&...);
template <class... Rs> range<std::tuple<element<Rs>...>> zip_equal(Rs &&...);
template <class... Rs> range<std::tuple<element<Rs>...>> zip_first(Rs &&...);
template <class T, class... Rs> range<T &> concat(Rs &&...);

} // namespace __models
