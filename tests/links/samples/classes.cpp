struct Top { int id; void show(); void show(int); static int count; enum { Limit }; };
//> type Top, field Top::id, method Top::show, method Top::show#1, variable Top::count, enumerator Top::Limit
struct Side { void lean(); };
//> type Side, method Side::lean
struct Middle : Top { void show(); };
//> type Middle, type Top, method Middle::show, (derives from Top)
struct Bottom : Middle, Side {
//> type Bottom, type Middle, type Side, (derives from Middle), (derives from Side), (derives from Top at depth 2)
  Bottom(int id);
  //> method Bottom::Bottom, local id
  int early() { return late + id + Limit; }
  //> method Bottom::early, field Bottom::late, field Top::id, enumerator Top::Limit
  int late;
  //> field Bottom::late
  struct Inner { int peek() { return count; } };
  //> type Bottom::Inner, method Bottom::Inner::peek, variable Top::count
  friend int weigh(Bottom &);
  //> function weigh, type Bottom
};
struct Open : Top { void show(char *); using Top::show; };
//> type Open, type Top, method Open::show, type Top, method Top::show#?, (derives from Top), (stands for Top::show)
int Top::count = Limit;
//> type Top, variable Top::count, enumerator Top::Limit
Bottom::Bottom(int id) : Middle(), late(id) { this->id = id; }
//> type Bottom, method Bottom::Bottom, local id, type Middle, field Bottom::late, local id, field Top::id, local id
void use(Bottom bottom, Open *open) {
//> function use, type Bottom, local bottom, type Open, local open
  bottom.show();
  //> local bottom, method Middle::show
  bottom.Top::show(1);
  //> local bottom, type Top, method Top::show#1
  bottom.lean();
  //> local bottom, method Side::lean
  open->show(1);
  //> local open, method Top::show#1
  open->show(nullptr);
  //> local open, method Open::show
  Bottom::Inner().peek();
  //> type Bottom, type Bottom::Inner, method Bottom::Inner::peek
  weigh(bottom);
  //> function weigh, local bottom
  auto member = &Side::lean;
  //> local member, type Side, method Side::lean
}
struct Left : virtual Top {};
//> type Left, type Top, (derives from Top)
struct Right : virtual Top { int id; };
//> type Right, type Top, field Right::id, (derives from Top)
struct Diamond : Left, Right {};
//> type Diamond, type Left, type Right, (derives from Left), (derives from Right), (derives from Top at depth 2)
int dominant(Diamond diamond) { return diamond.id; }
//> function dominant, type Diamond, local diamond, local diamond, field Right::id
struct Cell { union { int whole; float part; }; };
//> type Cell, field Cell::whole, field Cell::part
int anonymous(Cell cell) { return cell.whole; }
//> function anonymous, type Cell, local cell, local cell, field Cell::whole
