struct Nut { int size; };
//> type Nut, field Nut::size
struct Bolt { int size; };
//> type Bolt, field Bolt::size
struct Cursor { Nut &operator*(); Nut *operator->(); Cursor &operator++(); bool operator!=(Cursor); };
//> type Cursor, type Nut, method Cursor::operator*, type Nut, method Cursor::operator->, type Cursor, method Cursor::operator++, method Cursor::operator!=, type Cursor
struct Tray { Cursor begin(); Cursor end(); Bolt &operator[](int); Nut operator()(); };
//> type Tray, type Cursor, method Tray::begin, type Cursor, method Tray::end, type Bolt, method Tray::operator[], type Nut, method Tray::operator()
struct Kit { Nut nut; Bolt bolt; };
//> type Kit, type Nut, field Kit::nut, type Bolt, field Kit::bolt
auto made() { return Bolt(); }
//> function made, type Bolt
void automatic(Tray tray, Kit kit, bool which) {
//> function automatic, type Tray, local tray, type Kit, local kit, local which
  auto cursor = tray.begin();
  //> local cursor, local tray, method Tray::begin
  const auto *pointer = &kit.bolt;
  //> local pointer, local kit, field Kit::bolt
  cursor->size + pointer->size + made().size;
  //> local cursor, field Nut::size, local pointer, field Bolt::size, function made, field Bolt::size
  tray[0].size + tray().size + (*cursor).size;
  //> local tray, field Bolt::size, local tray, field Nut::size, local cursor, field Nut::size
  (which ? kit.nut : *cursor).size + (new Bolt)->size;
  //> local which, local kit, field Kit::nut, local cursor, field Nut::size, type Bolt, field Bolt::size
}
void loops(Tray tray, Bolt (&bolts)[2]) {
//> function loops, type Tray, local tray, type Bolt, local bolts
  for (auto &each : tray) each.size;
  //> local each, local tray, local each, field Nut::size
  for (auto each : bolts) each.size;
  //> local each, local bolts, local each, field Bolt::size
}
void bindings(Kit kit) {
//> function bindings, type Kit, local kit
  auto &[left, right] = kit;
  //> local left, local right, local kit
  left.size + right.size;
  //> local left, field Nut::size, local right, field Bolt::size
}
void lambdas(Kit kit) {
//> function lambdas, type Kit, local kit
  auto deduced = [&] { return kit.nut; };
  //> local deduced, local kit, field Kit::nut
  auto stated = [](Kit kit) -> Bolt { return kit.bolt; };
  //> local stated, type Kit, local kit, type Bolt, local kit, field Kit::bolt
  deduced().size + stated(kit).size;
  //> local deduced, field Nut::size, local stated, local kit^1, field Bolt::size
  [held = kit.bolt] { return held.size; };
  //> local held, local kit^1, field Kit::bolt, local held, field Bolt::size
}
