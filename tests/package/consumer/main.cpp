#include <gantry/ndarray.hpp>
#include <iostream>

int main(int /*argc*/, char** argv) {
  std::cout << gantry::load_array(argv[1]).layout().to_string() << '\n';
}
