#include "fruit.h"
int use(farm::Picker picker) {
//> function use, namespace farm, type farm::Picker in fruit.h, local picker
  picker.pickApple();
  //> local picker, method farm::Picker::pickApple in fruit.def
  picker.stripCurrant();
  //> local picker, method farm::Picker::stripCurrant in fruit.def
  return farm::Apple + farm::Currant;
  //> namespace farm, enumerator farm::Apple in fruit.def, namespace farm, enumerator farm::Currant in fruit.def
}
