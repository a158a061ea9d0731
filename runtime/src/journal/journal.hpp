// What a runtime tells of its work: the host's log, and a trace if the config asks for one.
#pragma once

#include <memory>
#include <string_view>

#include "config/config.hpp"
#include "journal/log.hpp"
#include "journal/trace.hpp"

namespace gantry::core {

class Journal {
 public:
  // Throws if the trace could not be written where the settings put it.
  Journal(Log log, const Settings& settings);

  const Log& log() const { return log_; }
  // Null if nothing is traced.
  const std::shared_ptr<Trace>& trace() const { return trace_; }

  // Tells both that this thread has been building something since `start`. `what` is short, as in
  // "compile blur".
  void note_build(gantry_log_level level, Trace::Time start, std::string_view what,
                  std::string_view detail) const;

 private:
  Log log_;
  std::shared_ptr<Trace> trace_;
};

}  // namespace gantry::core
