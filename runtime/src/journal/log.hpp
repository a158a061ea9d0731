// The host's logger. Copies share it, and the host is told when the last has gone.
#pragma once

#include <memory>
#include <string>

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
  void write(gantry_log_level level, const std::string& message) const {
    if (takes(level)) logger()->write(logger()->context, level, message.c_str());
  }

 private:
  struct Receiver {
    gantry_logger logger{};
    HostLoan loan;
  };

  std::shared_ptr<const Receiver> receiver_;
};

}  // namespace gantry::core
