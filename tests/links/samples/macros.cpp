#include "macros.h"
struct Size { int width; };
//> type Size, field Size::width
struct Window {
//> type Window
  PROPERTY(Size, Frame)
  //> macro PROPERTY in macros.h, type Size, UNRESOLVED Frame, pasted method Window::getFrame
};
BEGIN_TOOLS
//> macro BEGIN_TOOLS in macros.h, pasted namespace tools
COUNTER(opened);
//> macro COUNTER in macros.h, variable tools::opened
END_TOOLS
//> macro END_TOOLS in macros.h
int use(Window window) { return CHECK(window.getFrame().width > tools::opened); }
//> function use, type Window, local window, macro CHECK in macros.h, local window, method Window::getFrame, field Size::width, namespace tools, variable tools::opened

enum Op { AddByte, AddWord };
//> type Op, enumerator AddByte, enumerator AddWord
#define BOTH(op) case op##Byte: case op##Word:
//> macro BOTH, local op, local op, UNRESOLVED Byte, local op, UNRESOLVED Word
void pick(Op op) {
//> function pick, type Op, local op
  switch (op) { BOTH(Add) break; }
  //> local op, macro BOTH, UNRESOLVED Add, pasted enumerator AddByte, pasted enumerator AddWord
}

struct Page { int width; };
//> type Page, field Page::width
#define WIDTH(of) of.width
//> macro WIDTH, local of, local of, field Size::width, field Page::width
int widths(Size size, Page page) { return WIDTH(size) + WIDTH(page); }
//> function widths, type Size, local size, type Page, local page, macro WIDTH, local size, macro WIDTH, local page
#undef WIDTH
//> macro WIDTH
int WIDTH(int);
//> function WIDTH
int undefined() { return WIDTH(1); }
//> function undefined, function WIDTH
