// Only one class has each of these names, which is no reason to choose it.
struct Only { void spin(); int turns; using Axis = int; };
//> type Only, method Only::spin, field Only::turns, type Only::Axis
template <class T> void parameter(T wheel, Only known) {
//> local T, function parameter, local T, local wheel, type Only, local known
  wheel.spin();
  //> local wheel, UNRESOLVED spin
  T::turns;
  //> local T, UNRESOLVED T::turns
  typename T::Axis axis;
  //> local T, UNRESOLVED T::Axis, local axis
  known.spin();
  //> local known, method Only::spin
}
template <class T> struct Mixin : T {
//> local T, type Mixin, local T
  void own();
  //> method Mixin::own
  void run() { this->spin(); own(); }
  //> method Mixin::run, UNRESOLVED spin, method Mixin::own
};
auto generic = [](auto wheel) { return wheel.turns; };
//> variable generic, local wheel, local wheel, UNRESOLVED turns
