#pragma once
namespace geo {
//> namespace geo
struct Point { int x, y; };
//> type geo::Point, field geo::Point::x, field geo::Point::y
class Shape {
//> type geo::Shape
public:
  virtual ~Shape();
  //> method geo::Shape::~Shape
  virtual int area() const = 0;
  //> method geo::Shape::area
  virtual void scale(int);
  //> method geo::Shape::scale
  virtual void scale(double);
  //> method geo::Shape::scale#1
  Point centre() const;
  //> type geo::Point, method geo::Shape::centre
  static Shape *unit();
  //> type geo::Shape, method geo::Shape::unit
};
class Circle : public Shape {
//> type geo::Circle, type geo::Shape, (derives from geo::Shape)
public:
  int area() const override;
  //> method geo::Circle::area, (overrides geo::Shape::area)
  void scale(double) override;
  //> method geo::Circle::scale, (overrides geo::Shape::scale#1)
  int radius;
  //> field geo::Circle::radius
};
} // namespace geo
