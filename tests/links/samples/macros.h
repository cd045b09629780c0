#define PROPERTY(type, name) type get##name() const;
//> macro PROPERTY, local type, local name, local type, UNRESOLVED get, local name
#define COUNTER(name) static int name
//> macro COUNTER, local name, local name
#define CHECK(condition) ((condition) ? 0 : 1)
//> macro CHECK, local condition, local condition
#define BEGIN_TOOLS namespace tools {
//> macro BEGIN_TOOLS, UNRESOLVED tools
#define END_TOOLS }
//> macro END_TOOLS
