// Gantry's C API.
#ifndef GANTRY_H
#define GANTRY_H

#include "gantry/c/buffer.h"
#include "gantry/c/bundle.h"
#include "gantry/c/compile.h"
#include "gantry/c/config.h"
#include "gantry/c/device.h"
#include "gantry/c/error.h"
#include "gantry/c/function.h"
#include "gantry/c/graph.h"
#include "gantry/c/image.h"
#include "gantry/c/inspect.h"
#include "gantry/c/interop.h"
#include "gantry/c/launch.h"
#include "gantry/c/log.h"
#include "gantry/c/operation.h"
#include "gantry/c/program.h"
#include "gantry/c/runtime.h"
#include "gantry/c/stream.h"
#include "gantry/c/target.h"
#include "gantry/c/transcript.h"

#endif  // GANTRY_H
