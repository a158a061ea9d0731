// The host's logger. Copies share it, and the host is told when the last has gone.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gantry/c/log.h"
#include "host_loan.hpp"

namespace gantry::core {

class Log {
 public:
  Log() = default;  // Drops every message.
  Log(const gantry_logger& logger, gantry_release release) {
    auto receiver = std::make_shared<Receiver>();
    receiver->logger = logger;
    receiver->loan.accept(release);
    receiver_ = std::move(receiver);
  }

  // Null if there is none.
  const gantry_logger* logger() const { return receiver_ ? &receiver_->logger : nullptr; }
  bool takes(gantry_log_level level) const { return receiver_ && level >= logger()->level; }
  void write(gantry_log_level level, const std::string& message) const;

 private:
  friend class LogDeferral;

  struct Receiver {
    gantry_logger logger{};
    HostLoan loan;
  };

  void deliver(gantry_log_level level, const std::string& message) const noexcept;

  std::shared_ptr<const Receiver> receiver_;
};

// Holds back this thread's messages until its outermost deferral ends. One is made before any lock
// under which something may be logged, so a logger can take locks and call Gantry.
class LogDeferral {
 public:
  LogDeferral() noexcept;
  LogDeferral(const LogDeferral&) = delete;
  LogDeferral& operator=(const LogDeferral&) = delete;
  ~LogDeferral();

  // Makes it take the messages of this thread too. The deferral's own thread waits for this one.
  void serve_this_thread() const noexcept;

 private:
  friend class Log;

  struct Message {
    Log log;
    gantry_log_level level;
    std::string text;
  };

  LogDeferral*& outermost_;  // This thread's, looked up once as every launch comes this way.
  std::vector<Message> messages_;
};

}  // namespace gantry::core
