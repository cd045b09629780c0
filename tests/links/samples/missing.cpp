#include "absent.h"
// This does not compile. shapes.h declares `Circle` and `area`, but is not included.
struct Known { void spin(); Absent part; };
//> type Known, method Known::spin, UNRESOLVED Absent, field Known::part
void tune(int);
//> function tune
void tune(Known);
//> function tune#1, type Known
struct Child : Absent {
//> type Child, UNRESOLVED Absent, (derives from ? at depth 2), (derives from Absent)
  void run() { spin(); }
  //> method Child::run, UNRESOLVED spin
};
void use(Absent absent, Known known, geo::Circle circle) {
//> function use, UNRESOLVED Absent, local absent, type Known, local known, UNRESOLVED geo, UNRESOLVED geo::Circle, local circle
  absent.spin();
  //> local absent, UNRESOLVED spin
  known.part.spin();
  //> local known, field Known::part, UNRESOLVED spin
  known.spin();
  //> local known, method Known::spin
  circle.area();
  //> local circle, UNRESOLVED area
  lost().spin();
  //> UNRESOLVED lost, UNRESOLVED spin
  tune(absent.size);
  //> function tune#?, local absent, UNRESOLVED size
}
struct Generated : GenInfo { void copy() override; };
//> type Generated, UNRESOLVED GenInfo, method Generated::copy, (derives from ? at depth 2), (derives from GenInfo), (overrides ?::copy)
struct Deeper : Generated { void copy() override; };
//> type Deeper, type Generated, method Deeper::copy, (derives from ? at depth 3), (derives from GenInfo at depth 2), (derives from Generated), (overrides ?::copy at depth 2), (overrides Generated::copy)
struct Category : std::not_described {};
//> type Category, namespace std, UNRESOLVED std::not_described, (derives from std::not_described)
