#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>
struct Key { int id; bool operator<(const Key &) const; };
//> type Key, field Key::id, method Key::operator<, type Key
struct Job { int id; };
//> type Job, field Job::id
using std::map, std::vector, std::unique_ptr;
//> namespace std, type std::map, namespace std, type std::vector, namespace std, type std::unique_ptr
void pointers(unique_ptr<Job> owned, std::shared_ptr<Key> shared, std::optional<Job> maybe) {
//> function pointers, type std::unique_ptr, type Job, local owned, namespace std, type std::shared_ptr, type Key, local shared, namespace std, type std::optional, type Job, local maybe
  owned->id + owned.get()->id + (*shared).id + maybe->id;
  //> local owned, field Job::id, local owned, method std::unique_ptr::get, field Job::id, local shared, field Key::id, local maybe, field Job::id
  std::make_unique<Key>()->id + std::move(owned)->id;
  //> namespace std, function std::make_unique, type Key, field Key::id, namespace std, function std::move, local owned, field Job::id
}
void containers(vector<unique_ptr<Job>> jobs, map<Key, Job> table, Key key) {
//> function containers, type std::vector, type std::unique_ptr, type Job, local jobs, type std::map, type Key, type Job, local table, type Key, local key
  jobs[0]->id + jobs.back()->id;
  //> local jobs, field Job::id, local jobs, method std::vector::back, field Job::id
  for (auto &job : jobs) job->id;
  //> local job, local jobs, local job, field Job::id
  table[key].id + table.find(key)->first.id;
  //> local table, local key, field Job::id, local table, method std::map::find, local key, field std::pair::first, field Key::id
  for (auto &[from, to] : table) from.id + to.id;
  //> local from, local to, local table, local from, field Key::id, local to, field Job::id
  std::get<1>(std::make_tuple(key, Job())).id;
  //> namespace std, function std::get, namespace std, function std::make_tuple, local key, type Job, field Job::id
}
