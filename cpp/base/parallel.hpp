// The only place that knows of OpenMP.
#pragma once

#include <functional>

namespace rf {

bool has_openmp();

// OpenMP's present limit for the calling thread; 1 without OpenMP.
int max_threads();

// True in a process that was forked and has not called exec since.
bool is_forked();

// Runs task(index, worker) for each index below `count`, in any order; worker < threads.
// An exception from a task is thrown again on the calling thread.
void parallel_for(int count, int threads, const std::function<void(int, int)>& task);

// Runs task(first, last) over bands of rows, each large enough to be worth a thread.
void parallel_rows(int height, int work_per_row, int threads,
                   const std::function<void(int, int)>& task);

}  // namespace rf
