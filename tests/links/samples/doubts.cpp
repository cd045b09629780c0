// Where the text leaves it open, nothing is chosen.
struct Ash { void burn(); };
//> type Ash, method Ash::burn
struct Oak { void burn(); };
//> type Oak, method Oak::burn
void grow();
//> function grow
struct Sapling : Missing { void tend() { grow(); } };
//> type Sapling, UNRESOLVED Missing, method Sapling::tend, UNRESOLVED grow, (derives from ? at depth 2), (derives from Missing)
void Absent::tend() { grow(); }
//> UNRESOLVED Absent, UNRESOLVED Absent::tend, UNRESOLVED grow

#ifdef NORTH
//> UNRESOLVED NORTH
Ash tree;
//> type Ash, variable tree
#else
Oak tree;
//> type Oak, variable tree
#endif
void fell() { tree.burn(); }
//> function fell, variable tree, UNRESOLVED burn

struct Saw { void cut(int); void cut(const char *) const; };
//> type Saw, method Saw::cut, method Saw::cut#1
void work(Saw saw) { saw.cut(mystery()); }
//> function work, type Saw, local saw, local saw, method Saw::cut#?, UNRESOLVED mystery

template <class T> struct Crate { Ash get(); };
//> local T, type Crate, type Ash, method Crate::get
template <> struct Crate<int> { Oak get(); };
//> type Crate, type Oak, method Crate::get#1
void open(Crate<mystery_t> crate, bool is_dry, Ash *ash) {
//> function open, type Crate, UNRESOLVED mystery_t, local crate, local is_dry, type Ash, local ash
  crate.get().burn();
  //> local crate, UNRESOLVED get, UNRESOLVED burn
  (is_dry ? ash : mystery())->burn();
  //> local is_dry, local ash, UNRESOLVED mystery, UNRESOLVED burn
}

// A static helper is there for this file to use.
static void water();
//> function water
void Absent::rest() { water(); }
//> UNRESOLVED Absent, UNRESOLVED Absent::rest, function water
