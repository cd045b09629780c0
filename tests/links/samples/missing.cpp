#include "absent.h"
// This does not compile. shapes.h declares `Circle` and `area`, but is not included.
struct Known { void spin(); Absent part; };
//> type Known, method Known::spin, UNRESOLVED Absent, field Known::part
void tune(int);
//> function tune
void tune(Known);
//> function tune#1, type Known
struct Child : Absent {
//> type Child, UNRESOLVED Absent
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
