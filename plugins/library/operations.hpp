// Each folder of the library registers its operations through one of these.
#pragma once

#include "gantry/sdk.hpp"

namespace gantry::library {

void add_convert(const sdk::Registrar& registrar);
void add_convolve(const sdk::Registrar& registrar);
void add_matmul(const sdk::Registrar& registrar);
void add_transpose(const sdk::Registrar& registrar);
void add_fft(const sdk::Registrar& registrar);
void add_histogram(const sdk::Registrar& registrar);
void add_reduce(const sdk::Registrar& registrar);
void add_scan(const sdk::Registrar& registrar);
void add_sorts(const sdk::Registrar& registrar);

}  // namespace gantry::library
