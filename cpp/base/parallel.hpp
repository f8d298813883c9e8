// The only place that knows of OpenMP.
#pragma once

#include <functional>
#include <vector>

namespace rf {

bool has_openmp();

// OpenMP's present limit for the calling thread; 1 without OpenMP.
int max_threads();

// True in a process that was forked and has not called exec since.
bool is_forked();

// Runs task(index, worker) for each index below `count`, in any order; worker < threads.
// An exception from a task is thrown again on the calling thread.
void parallel_for(int count, int threads, const std::function<void(int, int)>& task);

// The same, but each worker starts on a stretch of its own and helps the others only at the end.
// Where neighbouring tasks share rows or pages, those then stay with one core.
void parallel_stretches(int count, int threads, const std::function<void(int, int)>& task);

// Runs task(first, last) over bands of rows, each large enough to be worth a thread.
void parallel_rows(int height, int work_per_row, int threads,
                   const std::function<void(int, int)>& task);

// What the tasks found, in their order.
template <class T>
std::vector<T> joined(std::vector<std::vector<T>> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  std::size_t total = 0;
  for (const std::vector<T>& part : parts) total += part.size();
  std::vector<T> all;
  all.reserve(total);
  for (const std::vector<T>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace rf
