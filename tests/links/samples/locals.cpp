int value;
//> variable value
struct Meter {
//> type Meter
  int value;
  //> field Meter::value
  int read(int scale) {
  //> method Meter::read, local scale
    int sum = value;
    //> local sum, field Meter::value
    int value = scale;
    //> local value, local scale
    {
      int value = 2;
      //> local value
      sum += value;
      //> local sum, local value
    }
    return value + this->value + ::value;
    //> local value^1, field Meter::value, variable value
  }
};
int scopes(int n) {
//> function scopes, local n
  for (int value = 0; value < n; ++value) {}
  //> local value, local value, local n, local value
  if (int n = value) return n; else return -n;
  //> local n, variable value, local n, local n
  try {} catch (Meter &value) { value.read(n); }
  //> type Meter, local value, local value, method Meter::read, local n^1
  return value;
  //> variable value
}
int local_class() {
//> function local_class
  struct Gauge { int level; } gauge;
  //> type local_class::Gauge, field local_class::Gauge::level, local gauge
  return gauge.level;
  //> local gauge, field local_class::Gauge::level
}
