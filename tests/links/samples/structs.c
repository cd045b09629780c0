struct point { int x, y; };
//> type point, field point::x, field point::y
struct line { struct point from, to; int x; };
//> type line, type point, field line::from, field line::to, field line::x
typedef struct node { struct node *next; int (*visit)(int); } node_t;
//> type node, type node, field node::next, field node::visit, type node_t, (stands for node)
int stat(void *);
//> function stat
struct stat { int size; };
//> type stat, field stat::size
enum state { IDLE };
//> type state, enumerator IDLE
static struct line diagonal = { .from = { .x = 1 }, .x = IDLE };
//> type line, variable diagonal, field line::from, field point::x, field line::x, enumerator IDLE
static struct point corners[] = { { .y = 1 }, { .x = 2 } };
//> type point, variable corners, field point::y, field point::x
int use(node_t *list) {
//> function use, type node_t, local list
  struct stat info;
  //> type stat, local info
  stat(&info);
  //> function stat, local info
  list->next->visit(info.size);
  //> local list, field node::next, field node::visit, local info, field stat::size
  return corners[1].x;
  //> variable corners, field point::x
}
