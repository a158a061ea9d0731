// The object behind a config handle.
#pragma once

#include "config/config.hpp"
#include "gantry/c/config.h"

struct gantry_config : gantry::core::Config {};
