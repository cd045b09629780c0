struct Leaf { int vein; using Self = Leaf; };
//> type Leaf, field Leaf::vein, type Leaf::Self, type Leaf, (stands for Leaf)
typedef Leaf Frond, *FrondPointer;
//> type Leaf, type Frond, type FrondPointer, (stands for Leaf)
using Blade = Frond;
//> type Blade, type Frond, (stands for Leaf)
template <class T> using Pointer = T *;
//> local T, type Pointer, local T
using Maker = Leaf (*)();
//> type Maker, type Leaf
struct Sprout : Blade {};
//> type Sprout, type Blade, (derives from Leaf)
int use(FrondPointer a, Blade::Self b, Pointer<Blade> c, Maker d, Sprout e) {
//> function use, type FrondPointer, local a, type Blade, type Leaf::Self, local b, type Pointer, type Blade, local c, type Maker, local d, type Sprout, local e
  decltype(b) copy = b;
  //> local b, local copy, local b
  return a->vein + copy.vein + c->vein + d().vein + e.vein;
  //> local a, field Leaf::vein, local copy, field Leaf::vein, local c, field Leaf::vein, local d, field Leaf::vein, local e, field Leaf::vein
}
