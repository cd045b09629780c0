#include <type_traits>
struct Cat { void feed(); };
//> type Cat, method Cat::feed
struct Dog { void feed(); };
//> type Dog, method Dog::feed
template <class T, class U = Dog> struct Cage { T &first(); U second; };
//> local T, local U, type Dog, type Cage, local T, method Cage::first, local U, field Cage::second
template <class T> struct Cage<T *> { Dog &first(); };
//> local T, type Cage, local T, type Dog, method Cage::first#1
template <> struct Cage<int> { Cat only; };
//> type Cage, type Cat, field Cage::only
void classes(Cage<Cat> plain, Cage<Cat *> partial, Cage<int> full, Cage<Cage<Dog>> nested) {
//> function classes, type Cage, type Cat, local plain, type Cage, type Cat, local partial, type Cage, local full, type Cage, type Cage, type Dog, local nested
  plain.first().feed();
  //> local plain, method Cage::first, method Cat::feed
  plain.second.feed();
  //> local plain, field Cage::second, method Dog::feed
  partial.first().feed();
  //> local partial, method Cage::first#1, method Dog::feed
  full.only.feed();
  //> local full, field Cage::only, method Cat::feed
  nested.first().first().feed();
  //> local nested, method Cage::first, method Cage::first, method Dog::feed
}
template <class T, class U> T &Cage<T, U>::first() { second; }
//> local T, local U, local T, type Cage, local T, local U, method Cage::first, field Cage::second

template <class Derived> struct Walker { Derived &self(); void walk(); };
//> local Derived, type Walker, local Derived, method Walker::self, method Walker::walk
struct Hiker : Walker<Hiker> {
//> type Hiker, type Walker, type Hiker, (derives from Walker)
  void rest() { self().rest(); walk(); }
  //> method Hiker::rest, method Walker::self, method Hiker::rest, method Walker::walk
};

template <bool> struct Choose { using Type = Cat; };
//> type Choose, type Choose::Type, type Cat, (stands for Cat)
template <> struct Choose<false> { using Type = Dog; };
//> type Choose, type Choose::Type, type Dog, (stands for Dog)
void values(Choose<(1 < 2)>::Type yes, Choose<false>::Type no) { yes.feed(); no.feed(); }
//> function values, type Choose, type Choose::Type, local yes, type Choose, type Choose::Type, local no, local yes, method Cat::feed, local no, method Dog::feed

template <class T> T same(T);
//> local T, local T, function same, local T
template <class T> T &pointee(T *);
//> local T, local T, function pointee, local T
template <class T> T inside(Cage<T> &);
//> local T, local T, function inside, type Cage, local T
template <class R, class T> R convert(T);
//> local R, local T, local R, function convert, local T
template <class T, class... Rest> T head(T, Rest...);
//> local T, local Rest, local T, function head, local T, local Rest
template <class T> auto open(T &cage) -> decltype(cage.second);
//> local T, function open, local T, local cage, local cage, UNRESOLVED second
void functions(Cat cat, Dog dog, Cage<Cat> cage) {
//> function functions, type Cat, local cat, type Dog, local dog, type Cage, type Cat, local cage
  same(cat).feed();
  //> function same, local cat, method Cat::feed
  pointee(&dog).feed();
  //> function pointee, local dog, method Dog::feed
  inside(cage).feed();
  //> function inside, local cage, method Cat::feed
  convert<Dog>(cat).feed();
  //> function convert, type Dog, local cat, method Dog::feed
  head(dog, cat, 1).feed();
  //> function head, local dog, local cat, method Dog::feed
  open(cage).feed();
  //> function open, local cage, method Dog::feed
}

// A union can be copied only if its member can be trivially.
template <class T> union Probe { T held; Probe(const Probe &) = default; };
//> local T, type Probe, local T, field Probe::held, method Probe::Probe, type Probe
template <class T, bool = std::is_copy_constructible<Probe<T>>::value> struct Bin { void fill(); };
//> local T, namespace std, type std::is_copy_constructible, type Probe, local T, variable std::integral_constant::value, type Bin, method Bin::fill
template <class T> struct Bin<T, true> { void fill(); };
//> local T, type Bin, local T, method Bin::fill#1
struct Fragile { Fragile(const Fragile &); };
//> type Fragile, method Fragile::Fragile, type Fragile
void fill_both(Bin<Fragile> &slow, Bin<int> &fast) { slow.fill(); fast.fill(); }
//> function fill_both, type Bin, type Fragile, local slow, type Bin, local fast, local slow, method Bin::fill, local fast, method Bin::fill#1
