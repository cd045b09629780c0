namespace zoo { struct Ape {}; struct Cage {}; void greet(Ape); }
//> namespace zoo, type zoo::Ape, type zoo::Cage, function zoo::greet, type zoo::Ape
namespace farm { struct Cage {}; }
//> namespace farm, type farm::Cage
void greet(const char *);
//> function greet
void visit(zoo::Ape ape) { greet(ape); }
//> function visit, namespace zoo, type zoo::Ape, local ape, function zoo::greet, local ape

struct Keeper { virtual void lock(zoo::Cage); void rest(); };
//> type Keeper, method Keeper::lock, namespace zoo, type zoo::Cage, method Keeper::rest
struct Farmer : Keeper { void lock(farm::Cage); void rest(); };
//> type Farmer, type Keeper, method Farmer::lock, namespace farm, type farm::Cage, method Farmer::rest, (derives from Keeper)
void pick(bool is_farm, Farmer *farmer, Keeper *keeper) { (is_farm ? farmer : keeper)->rest(); }
//> function pick, local is_farm, type Farmer, local farmer, type Keeper, local keeper, local is_farm, local farmer, local keeper, method Keeper::rest

#define BOX(T) struct { T held; }
//> macro BOX, local T, local T, field held
BOX(Keeper) first;
//> macro BOX, type Keeper, variable first
BOX(Farmer) second;
//> macro BOX, type Farmer, variable second
void unpack() { second.held.rest(); }
//> function unpack, variable second, field held, method Farmer::rest

struct bitstream { void rest(); Keeper operator<<(int); };
//> type bitstream, method bitstream::rest, type Keeper, method bitstream::operator<<
void shift(bitstream bits) { (bits << 1).rest(); }
//> function shift, type bitstream, local bits, local bits, method Keeper::rest
void outer() { void inner(); inner(); }
//> function outer, function inner, function inner
