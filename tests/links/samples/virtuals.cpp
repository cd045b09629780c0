#include "shapes.h"
using namespace geo;
//> namespace geo
struct Ring : Circle {
//> type Ring, type geo::Circle in shapes.h, (derives from geo::Circle in shapes.h), (derives from geo::Shape in shapes.h at depth 2)
  int area() const;
  //> method Ring::area, (overrides geo::Circle::area in shapes.h), (overrides geo::Shape::area in shapes.h at depth 2)
  void scale(int) final;
  //> method Ring::scale, (overrides geo::Shape::scale in shapes.h)
  void scale(char);
  //> method Ring::scale#1
  int twice() { return area() + Circle::area(); }
  //> method Ring::twice, virtual method Ring::area, type geo::Circle in shapes.h, method geo::Circle::area in shapes.h
};
int Circle::area() const { return radius; }
//> type geo::Circle in shapes.h, method geo::Circle::area in shapes.h, field geo::Circle::radius in shapes.h, (overrides geo::Shape::area in shapes.h)
void Shape::scale(double) {}
//> type geo::Shape in shapes.h, method geo::Shape::scale#1 in shapes.h
void use(Shape *shape, Circle &circle) {
//> function use, type geo::Shape in shapes.h, local shape, type geo::Circle in shapes.h, local circle
  shape->area();
  //> local shape, virtual method geo::Shape::area in shapes.h
  shape->scale(1);
  //> local shape, virtual method geo::Shape::scale in shapes.h
  shape->scale(1.5);
  //> local shape, virtual method geo::Shape::scale#1 in shapes.h
  circle.area();
  //> local circle, virtual method geo::Circle::area in shapes.h
  circle.Shape::scale(1);
  //> local circle, type geo::Shape in shapes.h, method geo::Shape::scale in shapes.h
  circle.centre().x;
  //> local circle, method geo::Shape::centre in shapes.h, field geo::Point::x in shapes.h
  Shape::unit()->area();
  //> type geo::Shape in shapes.h, method geo::Shape::unit in shapes.h, virtual method geo::Shape::area in shapes.h
  shape->~Shape();
  //> local shape, virtual method geo::Shape::~Shape in shapes.h
}
