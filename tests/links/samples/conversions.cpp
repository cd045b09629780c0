struct Strict { explicit Strict(int); };
//> type Strict, method Strict::Strict
struct Loose { Loose(int); };
//> type Loose, method Loose::Loose
void wrap(Strict);
//> function wrap, type Strict
void wrap(Loose);
//> function wrap#1, type Loose
void width(long);
//> function width
void width(unsigned);
//> function width#1
void null(void *);
//> function null
void null(int);
//> function null#1
struct Buffer { void data() &; void data() &&; };
//> type Buffer, method Buffer::data, method Buffer::data#1
namespace near { void send(int); }
//> namespace near, function near::send
namespace far { void send(double); }
//> namespace far, function far::send
using namespace near;
//> namespace near
using namespace far;
//> namespace far
void use(Buffer buffer) {
//> function use, type Buffer, local buffer
  wrap(1);
  //> function wrap#1
  width(1L), width(1u);
  //> function width, function width#1
  null(nullptr), null(0);
  //> function null, function null#1
  buffer.data(), Buffer().data();
  //> local buffer, method Buffer::data, type Buffer, method Buffer::data#1
  send(1), send(1.0);
  //> function near::send, function far::send
}
