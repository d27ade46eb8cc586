#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <thread>
#include <utility>

namespace jethro {

// Lets the caller of a long function stop it, and the threads that help it.
class Interruption {
 public:
  static constexpr std::chrono::milliseconds kInterval{50};

  // What a helper thread ends with. The caller's own exception is the one that counts.
  struct Stopped {};

  // `ask` is called now and then, on this thread, and throws if the work is to stop.
  explicit Interruption(std::function<void()> ask) : ask_(std::move(ask)) {}

  // While it lives, `check` on this thread answers to the given one.
  class Scope {
   public:
    explicit Scope(Interruption* own) : outer_(std::exchange(current_, own)) {}
    Scope(const Scope&) = delete;
    ~Scope() { current_ = outer_; }

   private:
    Interruption* outer_;
  };

  static Interruption* current() { return current_; }

  // Long loops call this. It reads the clock.
  static void check() {
    if (current_) current_->poll();
  }

  // The same, for a loop whose steps take nanoseconds.
  static void check_at(std::size_t step) {
    if (step % 65536 == 0) check();
  }

 private:
  using Clock = std::chrono::steady_clock;

  void poll() {
    if (std::this_thread::get_id() != caller_) {
      if (stopped_) throw Stopped();
      return;
    }
    if (Clock::now() < due_) return;
    try {
      ask_();
    } catch (...) {
      stopped_ = true;
      throw;
    }
    due_ = Clock::now() + kInterval;
  }

  static inline thread_local Interruption* current_ = nullptr;

  std::function<void()> ask_;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point due_ = Clock::now() + kInterval;
  std::atomic<bool> stopped_ = false;
};

}  // namespace jethro
