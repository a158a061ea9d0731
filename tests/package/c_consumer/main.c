// Prints the name of the kernel in its bundle.
#include <gantry/c/bundle.h>
#include <stdio.h>

#include "named_bundle.h"

int main(void) {
  const gantry_program_source source = named_source();
  gantry_bundle* bundle = NULL;
  if (gantry_bundle_open(&source, &bundle) != NULL) return 1;
  puts(gantry_bundle_get_info(bundle)->manifest->kernels[0]->name);
  gantry_bundle_destroy(bundle);
  return 0;
}
