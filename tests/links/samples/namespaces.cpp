int depth;
//> variable depth
namespace sea {
//> namespace sea
int depth;
//> variable sea::depth
namespace reef {
//> namespace sea::reef
int inner() { return depth; }
//> function sea::reef::inner, variable sea::depth
int global() { return ::depth; }
//> function sea::reef::global, variable depth
}
inline namespace v2 { int tide(); }
//> namespace sea::v2, function sea::tide
namespace { int hidden; }
//> variable sea::hidden
enum Wind { North };
//> type sea::Wind, enumerator sea::North
enum class Flag { North };
//> type sea::Flag, enumerator sea::Flag::North
}
namespace sea::reef { int reopened() { return inner() + hidden; } }
//> namespace sea, namespace sea::reef, function sea::reef::reopened, function sea::reef::inner, variable sea::hidden
namespace coral = sea::reef;
//> namespace coral, namespace sea, namespace sea::reef
int aliased() { return coral::inner(); }
//> function aliased, namespace coral, function sea::reef::inner
int versioned() { return sea::tide() + sea::v2::tide(); }
//> function versioned, namespace sea, function sea::tide, namespace sea, namespace sea::v2, function sea::tide
int enums() { return sea::North + sea::Wind::North + int(sea::Flag::North); }
//> function enums, namespace sea, enumerator sea::North, namespace sea, type sea::Wind, enumerator sea::North, namespace sea, type sea::Flag, enumerator sea::Flag::North
int sea::tide() { return depth; }
//> namespace sea, function sea::tide, variable sea::depth

namespace land { int walk(); int climb(); }
//> namespace land, function land::walk, function land::climb
namespace air { int walk(); }
//> namespace air, function air::walk
namespace coast { using namespace land; }
//> namespace coast, namespace land
int transitive() { return coast::climb(); }
//> function transitive, namespace coast, function land::climb
int directive() {
//> function directive
  using namespace land;
  //> namespace land
  return walk();
  //> function land::walk
}
int declaration() {
//> function declaration
  using namespace land;
  //> namespace land
  using air::walk;
  //> namespace air, function air::walk
  return walk();
  //> function air::walk
}
bool scoped(sea::Flag flag) {
//> function scoped, namespace sea, type sea::Flag, local flag
  using enum sea::Flag;
  //> namespace sea, type sea::Flag
  return flag == North;
  //> local flag, enumerator sea::Flag::North
}
