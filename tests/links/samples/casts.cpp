struct Node { int id(); };
//> type Node, method Node::id
struct Call : Node { int id(); int id() const; };
//> type Call, type Node, method Call::id, method Call::id#1, (derives from Node)
template <class To, class From> To *cast(From *);
//> local To, local From, local To, function cast, local From
template <class To, class From> const To *dyn_cast(const From *);
//> local To, local From, local To, function dyn_cast, local From
void use(Node *node, const Node *view) {
//> function use, type Node, local node, type Node, local view
  cast<Call>(node)->id();
  //> function cast, type Call, local node, method Call::id
  if (auto *call = dyn_cast<Call>(view)) call->id();
  //> local call, function dyn_cast, type Call, local view, local call, method Call::id#1
  static_cast<Call *>(node)->id();
  //> type Call, local node, method Call::id
  ((const Call *)node)->id();
  //> type Call, local node, method Call::id#1
  static_cast<Node &>(*cast<Call>(node)).id();
  //> type Node, function cast, type Call, local node, method Node::id
}
