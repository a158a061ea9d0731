// Gantry's C++ API: a header-only wrapper of the C API. Failures are thrown as gantry::Error.
#pragma once

#include "gantry/buffer.hpp"
#include "gantry/bundle.hpp"
#include "gantry/compile.hpp"
#include "gantry/config.hpp"
#include "gantry/device.hpp"
#include "gantry/error.hpp"
#include "gantry/graph.hpp"
#include "gantry/inspect.hpp"
#include "gantry/launch.hpp"
#include "gantry/log.hpp"
#include "gantry/names.hpp"
#include "gantry/operation.hpp"
#include "gantry/program.hpp"
#include "gantry/runtime.hpp"
#include "gantry/stream.hpp"
#include "gantry/target.hpp"
