#include "base/parallel.hpp"

#ifndef _WIN32
#include <unistd.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace rf {

#ifdef _WIN32
bool is_forked() { return false; }
#else
namespace {

// Linux marks such processes, which tells us of a fork that came before we were loaded.
bool kernel_reports_fork() {
  constexpr unsigned long kForkNoExec = 0x40;
  std::string stat, skipped;
  std::getline(std::ifstream("/proc/self/stat"), stat);
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  for (int field = 0; field < 6; ++field) fields >> skipped;
  unsigned long flags = 0;
  fields >> flags;
  return flags & kForkNoExec;
}

const bool loaded_after_fork = kernel_reports_fork();
const pid_t loading_process = getpid();

}  // namespace

bool is_forked() { return loaded_after_fork || getpid() != loading_process; }
#endif

#ifdef _OPENMP
bool has_openmp() { return true; }
int max_threads() { return omp_get_max_threads(); }
#else
bool has_openmp() { return false; }
int max_threads() { return 1; }
#endif

void parallel_for(int count, [[maybe_unused]] int threads,
                  const std::function<void(int, int)>& task) {
#ifdef _OPENMP
  if (std::min(threads, count) > 1) {
    std::exception_ptr failure;
    const auto run_team = [&] {
#pragma omp parallel for schedule(dynamic) num_threads(threads)
      for (int index = 0; index < count; ++index) {
        try {
          task(index, omp_get_thread_num());
        } catch (...) {
#pragma omp critical(rf_failure)
          failure = std::current_exception();
        }
      }
    };
    // After a fork libgomp waits for this thread's old team, which is gone. A new thread has none.
    if (is_forked()) {
      std::thread(run_team).join();
    } else {
      run_team();
    }
    if (failure) std::rethrow_exception(failure);
    return;
  }
#endif
  for (int index = 0; index < count; ++index) task(index, 0);
}

void parallel_stretches(int count, int threads, const std::function<void(int, int)>& task) {
  struct alignas(64) Stretch {
    std::atomic<int> taken = 0;
  };
  const int total = std::min(count, threads);
  std::vector<Stretch> stretches(total);
  const auto start = [&](int stretch) { return int(std::int64_t{stretch} * count / total); };
  parallel_for(total, threads, [&](int, int worker) {
    for (int turn = 0; turn < total; ++turn) {
      const int stretch = (worker + turn) % total;
      for (int index; (index = start(stretch) + stretches[stretch].taken++) < start(stretch + 1);) {
        task(index, worker);
      }
    }
  });
}

void parallel_rows(int height, int work_per_row, int threads,
                   const std::function<void(int, int)>& task) {
  constexpr int kWorkPerBand = 1 << 16;
  const int rows = std::max(1, kWorkPerBand / std::max(1, work_per_row));
  parallel_stretches((height + rows - 1) / rows, threads, [&](int band, int) {
    task(band * rows, std::min(height, (band + 1) * rows));
  });
}

}  // namespace rf
