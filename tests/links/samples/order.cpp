void pick(long);
//> function pick
void early() { pick(1); }
//> function early, function pick
void pick(int);
//> function pick#1
void late() { pick(1); }
//> function late, function pick#1
int size;
//> variable size
namespace box {
//> namespace box
int before() { return size; }
//> function box::before, variable size
int size;
//> variable box::size
int after() { return size; }
//> function box::after, variable box::size
}
