struct Counted { int count(); };
//> type Counted, method Counted::count
struct Plain {};
//> type Plain
template <class T> struct Common : Counted {};
//> local T, type Common, type Counted, (derives from Counted)
template <class T> struct IsSmall { static const bool value = sizeof(T) < 8; };
//> local T, type IsSmall, variable IsSmall::value, local T
template <class T, bool = IsSmall<T>::value> struct Storage : Common<T>, Plain { void push(T); };
//> local T, type IsSmall, local T, variable IsSmall::value, type Storage, type Common, local T, type Plain, method Storage::push, local T, (derives from Common), (derives from Counted at depth 2), (derives from Plain)
template <class T> struct Storage<T, true> : Common<T> { void push(T); };
//> local T, type Storage, local T, type Common, local T, method Storage::push#1, local T, (derives from Common), (derives from Counted at depth 2)
// Which Storage it is depends on T, and only one of them is Plain.
template <class T> struct List : Storage<T> {};
//> local T, type List, type Storage, local T, (derives from Common at depth 2), (derives from Counted at depth 3), (derives from Storage)
template <class T> struct Stack : List<T> {};
//> local T, type Stack, type List, local T, (derives from Common at depth 3), (derives from Counted at depth 4), (derives from List), (derives from Storage at depth 2)
template <class T> struct Mixin : T {};
//> local T, type Mixin, local T
template <class T> struct Nested : T::Base {};
//> local T, type Nested, local T, UNRESOLVED T::Base
using Ints = List<int>;
//> type Ints, type List, (stands for List)
using Pointer = Plain *;
//> type Pointer, type Plain
struct Printer { void print(int); };
//> type Printer, method Printer::print
struct Wide : Printer {
//> type Wide, type Printer, (derives from Printer)
  using Printer::print;
  //> type Printer, method Printer::print, (stands for Printer::print)
  void print(long, long);
  //> method Wide::print
};
