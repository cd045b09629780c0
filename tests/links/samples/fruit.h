namespace farm {
//> namespace farm
enum Fruit {
//> type farm::Fruit
#define FRUIT(name) name,
//> macro FRUIT, local name, local name
#include "fruit.def"
};
struct Picker {
//> type farm::Picker
#define FRUIT(name) void pick##name();
//> macro FRUIT, local name, UNRESOLVED pick, pasted method farm::Picker::pickApple in fruit.def, local name
#define BERRY(name) void strip##name();
//> macro BERRY, local name, UNRESOLVED strip, pasted method farm::Picker::stripCurrant in fruit.def, local name
#include "fruit.def"
};
}
