struct Base {};
//> type Base
struct Middle : Base {};
//> type Middle, type Base, (derives from Base)
struct Leaf : Middle {};
//> type Leaf, type Middle, (derives from Base at depth 2), (derives from Middle)
struct Text { Text(const char *); };
//> type Text, method Text::Text
struct Handle { operator Base *() const; };
//> type Handle, method Handle::operator Base *, type Base
enum Colour { Red };
//> type Colour, enumerator Red

void number(int);
//> function number
void number(double);
//> function number#1
void number(bool);
//> function number#2
void number(Colour);
//> function number#3, type Colour
void numbers(short small) {
//> function numbers, local small
  number(1);
  //> function number
  number(1.0f);
  //> function number#1
  number(small);
  //> function number, local small
  number(small < 2);
  //> function number#2, local small
  number(Red);
  //> function number#3, enumerator Red
  number(Red + 1);
  //> function number, enumerator Red
}
void take(Base *);
//> function take, type Base
void take(Middle *);
//> function take#1, type Middle
void take(Text);
//> function take#2, type Text
void classes(Leaf leaf, Base base, Handle handle) {
//> function classes, type Leaf, local leaf, type Base, local base, type Handle, local handle
  take(&leaf);
  //> function take#1, local leaf
  take(&base);
  //> function take, local base
  take("text");
  //> function take#2
  take(handle);
  //> function take, local handle
}
void pad(Text, int = 0);
//> function pad, type Text
void pad(Text, Text, ...);
//> function pad#1, type Text, type Text
void defaults() { pad("a"); pad("a", 1); pad("a", "b", 1); }
//> function defaults, function pad, function pad, function pad#1

void keep(const Base &);
//> function keep, type Base
void keep(Base &&);
//> function keep#1, type Base
void references(Base base) { keep(base); keep(Base()); }
//> function references, type Base, local base, function keep, local base, function keep#1, type Base

template <class T> void print(T);
//> local T, function print, local T
template <class T> void print(T *);
//> local T, function print#1, local T
void print(int);
//> function print#2
void templates(int *p) { print(1); print(p); print(1.5); }
//> function templates, local p, function print#2, function print#1, local p, function print

struct Row {
//> type Row
  int get();
  //> method Row::get
  int get() const;
  //> method Row::get#1
  void reads() const { get(); }
  //> method Row::reads, method Row::get#1
  void writes() { get(); }
  //> method Row::writes, method Row::get
};
int Row::get() const { return 0; }
//> type Row, method Row::get#1
void constness(Row &row, const Row *view) { row.get(); view->get(); }
//> function constness, type Row, local row, type Row, local view, local row, method Row::get, local view, method Row::get#1

namespace zoo { struct Ape { int age; }; void greet(Ape); Ape operator+(Ape, Ape); }
//> namespace zoo, type zoo::Ape, field zoo::Ape::age, function zoo::greet, type zoo::Ape, type zoo::Ape, function zoo::operator+, type zoo::Ape, type zoo::Ape
void by_argument(zoo::Ape ape) { greet(ape); (ape + ape).age; }
//> function by_argument, namespace zoo, type zoo::Ape, local ape, function zoo::greet, local ape, local ape, local ape, field zoo::Ape::age
